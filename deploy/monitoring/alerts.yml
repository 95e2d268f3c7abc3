# Prometheus rules for Dutyroom itself. Route them past Dutyroom, which cannot be trusted to report its own failure.
# They expect one installation, whose scrape jobs have names that start with "dutyroom".
groups:
  - name: dutyroom-availability
    rules:
      - alert: DutyroomDown
        expr: absent(dutyroom_info{role=~"all|gateway"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Dutyroom gateway can be scraped
          description: Alerts may be reaching nobody. If it is running, check the scrape's token.
      - alert: DutyroomProcessDown
        expr: up{job=~"dutyroom.*"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          description: Read its log, and the error on Prometheus's targets page.
      - alert: DutyroomDatabaseDown
        expr: dutyroom_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The database does not answer {{ $labels.instance }}
          description: Intake answers 503 and nothing is sent until it does.
      - alert: DutyroomRedisDown
        expr: dutyroom_redis_up == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot reach Redis"
          description: Nothing is lost, but work is slower and drafts are not shown.
      - alert: DutyroomIntakeFailing
        expr: sum by (route) (increase(dutyroom_http_requests_total{route=~"/(alerts|channels|changes)/.*", status=~"5.."}[2m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.route }} keeps answering with errors"
          description: Senders give up in the end. Search the log for "A request failed".
      - alert: DutyroomBackgroundJobFailing
        expr: dutyroom_background_failing == 1 unless on (job, instance) dutyroom_database_up == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The job {{ $labels.name }} keeps failing on {{ $labels.instance }}
          description: Search the log for "A background job failed".
      - alert: DutyroomConfigDisabled
        expr: dutyroom_config_disabled_tables > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Part of the config is disabled on {{ $labels.instance }}
          description: A secret is missing. `dutyroom config check` names it.

  - name: dutyroom-paging
    rules:
      - alert: DutyroomAlertsStuck
        expr: max(dutyroom_queue_oldest_age_seconds{queue="alerts"}) > 60
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Alerts are stored but not handled
          description: Pages are late. Look for a flood, a slow database or errors in the gateways' logs.
      - alert: DutyroomAlertsUnused
        expr: max(dutyroom_alert_requests_unused) > 0
        labels: { severity: warning }
        annotations:
          summary: A source sent something that could not be used
          description: GET /api/alert-deliveries has the request and the reason.
      - alert: DutyroomChannelDown
        expr: max by (channel) (dutyroom_channel_state{state="ok"}) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The channel {{ $labels.channel }} is not working
          description: "`dutyroom doctor` names the cause and the remedy."
      - alert: DutyroomOutboxStuck
        expr: max by (channel) (dutyroom_queue_oldest_age_seconds{queue="outbox"}) > 300
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Messages for {{ $labels.channel }} have waited over five minutes
          description: GET /api/channels has the platform's last error.
      - alert: DutyroomDeliveriesGivenUp
        expr: sum by (channel) (increase(dutyroom_deliveries_total{outcome=~"failed|unknown"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A message for {{ $labels.channel }} was given up on
          description: GET /api/deliveries has it, and it can be sent again.
      - alert: DutyroomQuotaNearlySpent
        expr: max by (channel) (dutyroom_channel_quota_used_ratio) > 0.9
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.channel }} has used {{ $value | humanizePercentage }} of this month's quota"
          description: Raise the quota on the platform before pages are refused.

  - name: dutyroom-work
    rules:
      - alert: DutyroomWorkersBehind
        expr: max by (queue) (dutyroom_queue_oldest_age_seconds{queue=~"inbox|checks|tool_jobs"}) > 120
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: No worker is taking up the {{ $labels.queue }} queue
          description: Start a worker, or raise worker.concurrency. A tool with run_on needs a worker with that label.
      - alert: DutyroomGatewayBehind
        expr: max by (queue) (dutyroom_queue_oldest_age_seconds{queue=~"schedules|mirror"}) > 120
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.queue }} queue is not moving
          description: Look for a slow database, or errors in the gateways' logs.
      - alert: DutyroomRunsFailing
        expr: |
          sum(increase(dutyroom_runs_total{ending="failed"}[15m])) > 3
            and sum(rate(dutyroom_runs_total{ending="failed"}[15m])) / sum(rate(dutyroom_runs_total[15m])) > 0.2
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over a fifth of runs fail
          description: The console's sessions show why.
      - alert: DutyroomModelFailing
        expr: |
          sum by (profile) (increase(dutyroom_model_calls_total{outcome="failed"}[15m])) > 3
            and sum by (profile) (rate(dutyroom_model_calls_total{outcome="failed"}[15m]))
              / sum by (profile) (rate(dutyroom_model_calls_total[15m])) > 0.5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Most calls to the profile {{ $labels.profile }} fail
          description: Pages and findings still arrive. `dutyroom doctor` tries the model.
      - alert: DutyroomToolFailing
        expr: |
          sum by (tool) (increase(dutyroom_tool_calls_total{outcome="failed"}[15m])) > 3
            and sum by (tool) (rate(dutyroom_tool_calls_total{outcome="failed"}[15m]))
              / sum by (tool) (rate(dutyroom_tool_calls_total[15m])) > 0.5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Most calls of {{ $labels.tool }} fail
          description: Diagnoses have a gap. `dutyroom doctor` checks each data source.
      - alert: DutyroomScheduleFailed
        expr: sum by (ending) (increase(dutyroom_schedule_runs_total{ending=~"failed|timed_out|missed"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A scheduled run ended as {{ $labels.ending }}
          description: The console's schedules show which, and why.
      - alert: DutyroomSpendingHigh
        expr: sum(increase(dutyroom_model_cost_usd_total[1h])) > 10
        labels: { severity: warning }
        annotations:
          summary: Models cost over 10 US dollars in the last hour
          description: The console's usage page shows who and what spent it.
