# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: a dead gateway pages, and a live worker does not hide it
    interval: 1m
    input_series:
      - { series: 'dutyroom_info{role="gateway"}', values: 1x4 stale }
      - { series: 'dutyroom_info{role="worker"}', values: 1x10 }
    promql_expr_test:
      - eval_time: 6m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomDown", alertstate="firing"})
        exp_samples: []
      - eval_time: 8m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomDown", alertstate="firing"})
        exp_samples: [{ labels: "{}", value: 1 }]

  - name: a database outage pages once, and not for each job that it breaks
    interval: 1m
    input_series:
      - { series: 'dutyroom_database_up{job="dutyroom", instance="a"}', values: 1 0 1 0x20 }
      - { series: 'dutyroom_database_up{job="dutyroom", instance="b"}', values: 1x24 }
      - { series: 'dutyroom_background_failing{job="dutyroom", instance="a", name="alerts"}', values: 1x24 }
      - { series: 'dutyroom_background_failing{job="dutyroom", instance="b", name="mirror:export"}', values: 1x24 }
    promql_expr_test:
      - eval_time: 2m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomDatabaseDown", alertstate="firing"})
        exp_samples: []
      - eval_time: 5m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomDatabaseDown", alertstate="firing"})
        exp_samples: [{ labels: '{instance="a", job="dutyroom"}', value: 1 }]
      - eval_time: 20m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomBackgroundJobFailing", alertstate="firing"})
        exp_samples: [{ labels: '{instance="b", job="dutyroom", name="mirror:export"}', value: 1 }]

  - name: two gateways that see the same stuck queues page once for each
    interval: 1m
    input_series:
      - { series: 'dutyroom_queue_oldest_age_seconds{instance="a", queue="alerts"}', values: 0+60x10 }
      - { series: 'dutyroom_queue_oldest_age_seconds{instance="b", queue="alerts"}', values: 0+60x10 }
      - { series: 'dutyroom_queue_oldest_age_seconds{instance="a", queue="outbox", channel="slack"}', values: 0+60x10 }
      - { series: 'dutyroom_queue_oldest_age_seconds{instance="b", queue="outbox", channel="slack"}', values: 0+60x10 }
      - { series: 'dutyroom_queue_oldest_age_seconds{instance="a", queue="outbox", channel="feishu"}', values: 2x10 }
      - { series: 'dutyroom_queue_oldest_age_seconds{instance="a", queue="inbox"}', values: 0+60x10 }
    promql_expr_test:
      - eval_time: 1m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomAlertsStuck", alertstate="firing"})
        exp_samples: []
      - eval_time: 3m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomAlertsStuck", alertstate="firing"})
        exp_samples: [{ labels: "{}", value: 1 }]
      - eval_time: 5m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomOutboxStuck", alertstate="firing"})
        exp_samples: []
      - eval_time: 8m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomOutboxStuck", alertstate="firing"})
        exp_samples: [{ labels: '{channel="slack"}', value: 1 }]
      - eval_time: 8m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomWorkersBehind", alertstate="firing"})
        exp_samples: [{ labels: '{queue="inbox"}', value: 1 }]

  - name: a channel that stays down pages, and one that reconnects does not
    interval: 1m
    input_series:
      - { series: 'dutyroom_channel_state{channel="slack", state="ok"}', values: 1 0x9 }
      - { series: 'dutyroom_channel_state{channel="feishu", state="ok"}', values: 1 0 0 0 1x6 }
    promql_expr_test:
      - eval_time: 8m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomChannelDown", alertstate="firing"})
        exp_samples: [{ labels: '{channel="slack"}', value: 1 }]

  - name: lasting intake errors page, and one burst or a refused sender does not
    interval: 1m
    input_series:
      - { series: 'dutyroom_http_requests_total{route="/alerts/:id", status="503"}', values: 0+3x10 }
      - { series: 'dutyroom_http_requests_total{route="/channels/:id", status="503"}', values: 0 0 9x8 }
      - { series: 'dutyroom_http_requests_total{route="/changes/:id", status="401"}', values: 0+3x10 }
    promql_expr_test:
      - eval_time: 7m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomIntakeFailing", alertstate="firing"})
        exp_samples: [{ labels: '{route="/alerts/:id"}', value: 1 }]

  - name: one lost message is told
    interval: 1m
    input_series:
      - { series: 'dutyroom_deliveries_total{channel="slack", outcome="failed"}', values: 0 0 1x20 }
      - { series: 'dutyroom_deliveries_total{channel="feishu", outcome="sent"}', values: 0+5x22 }
    promql_expr_test:
      - eval_time: 3m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomDeliveriesGivenUp", alertstate="firing"})
        exp_samples: [{ labels: '{channel="slack"}', value: 1 }]
      - eval_time: 20m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomDeliveriesGivenUp", alertstate="firing"})
        exp_samples: []

  - name: a dead model is told, and neither a busy one's odd failure nor a single one
    interval: 1m
    input_series:
      - { series: 'dutyroom_model_calls_total{profile="dead", outcome="failed"}', values: 0+2x15 }
      - { series: 'dutyroom_model_calls_total{profile="dead", outcome="ok"}', values: 0x15 }
      - { series: 'dutyroom_model_calls_total{profile="busy", outcome="failed"}', values: 0+2x15 }
      - { series: 'dutyroom_model_calls_total{profile="busy", outcome="ok"}', values: 0+50x15 }
      - { series: 'dutyroom_model_calls_total{profile="idle", outcome="failed"}', values: 0 1x14 }
      - { series: 'dutyroom_model_calls_total{profile="idle", outcome="ok"}', values: 0x15 }
    promql_expr_test:
      - eval_time: 15m
        expr: count without (alertname, alertstate, severity) (ALERTS{alertname="DutyroomModelFailing", alertstate="firing"})
        exp_samples: [{ labels: '{profile="dead"}', value: 1 }]
