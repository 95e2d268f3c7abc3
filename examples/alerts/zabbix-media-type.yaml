# Import under Alerts > Media types, then set dutyroom_url and the global macro {$DUTYROOM.SECRET}.
zabbix_export:
  version: "6.0"
  media_types:
    - name: Dutyroom
      type: WEBHOOK
      parameters:
        - name: dutyroom_url
          value: "https://dutyroom.example.com/alerts/zabbix"
        - name: dutyroom_secret
          value: "{$DUTYROOM.SECRET}"
        - name: zabbix_url
          value: "{$ZABBIX.URL}"
        - name: event_id
          value: "{EVENT.ID}"
        - name: event_value
          value: "{EVENT.VALUE}"
        - name: event_name
          value: "{EVENT.NAME}"
        - name: severity
          value: "{EVENT.NSEVERITY}"
        - name: is_update
          value: "{EVENT.UPDATE.STATUS}"
        - name: acknowledged
          value: "{EVENT.ACK.STATUS}"
        - name: trigger_id
          value: "{TRIGGER.ID}"
        - name: description
          value: "{TRIGGER.DESCRIPTION}"
        - name: data
          value: "{EVENT.OPDATA}"
        - name: host
          value: "{HOST.NAME}"
        - name: host_ip
          value: "{HOST.IP}"
        - name: tags
          value: "{EVENT.TAGSJSON}"
      script: |
        var event = JSON.parse(value);
        var url = event.dutyroom_url;
        var request = new HttpRequest();
        request.addHeader("Content-Type: application/json");
        request.addHeader("Authorization: Bearer " + event.dutyroom_secret);
        delete event.dutyroom_url;
        delete event.dutyroom_secret;
        var answer = request.post(url, JSON.stringify(event));
        if (request.getStatus() !== 200) {
          throw "Dutyroom answered " + request.getStatus() + ": " + answer;
        }
        return "OK";
      # Zabbix sends nothing for an operation that has no message.
      message_templates:
        - event_source: TRIGGERS
          operation_mode: PROBLEM
          subject: "{EVENT.NAME}"
          message: "{EVENT.NAME}"
        - event_source: TRIGGERS
          operation_mode: RECOVERY
          subject: "{EVENT.NAME}"
          message: "{EVENT.NAME}"
        - event_source: TRIGGERS
          operation_mode: UPDATE
          subject: "{EVENT.NAME}"
          message: "{EVENT.NAME}"
