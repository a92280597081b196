# Run these with `promtool test rules`. Each value in a series stands for one minute.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: the last process stops
    interval: 1m
    input_series:
      - {series: 'seckill_server_up{instance="a", server="redis"}', values: 1x4 stale}
    alert_rule_test:
      - {alertname: SeckillNotScraped, eval_time: 4m, exp_alerts: []}
      - {alertname: SeckillNotScraped, eval_time: 6m, exp_alerts: []}
      - alertname: SeckillNotScraped
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "No seckill process is being scraped."
              runbook: "docs/guides/runbook.md#seckillnotscraped"

  - name: only a worker is left
    interval: 1m
    input_series:
      - {series: 'seckill_serves_api{instance="api"}', values: 1x2 stale}
      - {series: 'seckill_serves_api{instance="worker"}', values: 0x8}
    alert_rule_test:
      - {alertname: SeckillNoAPI, eval_time: 2m, exp_alerts: []}
      - alertname: SeckillNoAPI
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "Workers are running, but no process serves the API."
              runbook: "docs/guides/runbook.md#seckillnoapi"

  - name: one of two processes stops
    interval: 1m
    input_series:
      - {series: 'up{job="seckill", instance="a"}', values: 1 1 0x10}
      - {series: 'up{job="seckill", instance="b"}', values: 1x12}
      - {series: 'up{job="other", instance="c"}', values: 0x12}
    alert_rule_test:
      - {alertname: SeckillProcessDown, eval_time: 5m, exp_alerts: []}
      - alertname: SeckillProcessDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: ticket, job: seckill, instance: a}
            exp_annotations:
              summary: "a does not respond to scrapes."
              runbook: "docs/guides/runbook.md#seckillprocessdown"

  - name: one process loses Redis, and then both do
    interval: 1m
    input_series:
      - {series: 'seckill_server_up{instance="a", server="redis"}', values: 0x10}
      - {series: 'seckill_server_up{instance="b", server="redis"}', values: 1x4 0x5}
      - {series: 'seckill_server_up{instance="a", server="mysql"}', values: 1x10}
    alert_rule_test:
      - {alertname: SeckillServerAway, eval_time: 4m, exp_alerts: []}
      - alertname: SeckillServerAway
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, server: redis}
            exp_annotations:
              summary: "No process can reach redis."
              runbook: "docs/guides/runbook.md#seckillserveraway"

  - name: both lose Redis, and then one reconnects
    interval: 1m
    input_series:
      - {series: 'seckill_server_up{instance="a", server="redis"}', values: 0x10}
      - {series: 'seckill_server_up{instance="b", server="redis"}', values: 0x4 1x5}
    alert_rule_test:
      - {alertname: SeckillProcessCutOff, eval_time: 4m, exp_alerts: []}
      - alertname: SeckillProcessCutOff
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: ticket, server: redis, instance: a}
            exp_annotations:
              summary: "a cannot reach redis, but other processes can."
              runbook: "docs/guides/runbook.md#seckillprocesscutoff"

  - name: probes fail, then a small share of purchases, then a large one
    interval: 1m
    input_series:
      - {series: 'seckill_http_request_seconds_count{route="/readyz", status="503"}', values: 0+600x15}
      - {series: 'seckill_http_request_seconds_count{route="/v1/sales/:id/orders", status="409"}', values: 0+1000x15}
      - series: 'seckill_http_request_seconds_count{route="/v1/sales/:id/orders", status="503"}'
        values: 0+20x8 400+200x6
    alert_rule_test:
      - {alertname: SeckillRequestsFailing, eval_time: 7m, exp_alerts: []}
      - alertname: SeckillRequestsFailing
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "Over 5% of requests fail with 5xx."
              runbook: "docs/guides/runbook.md#seckillrequestsfailing"

  - name: a few requests fail on a quiet night, and then many
    interval: 1m
    input_series:
      - {series: 'seckill_http_request_seconds_count{route="/v1/sales", status="503"}', values: 0+1x8 100+100x6}
    alert_rule_test:
      - {alertname: SeckillRequestsFailing, eval_time: 7m, exp_alerts: []}
      - alertname: SeckillRequestsFailing
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "Over 5% of requests fail with 5xx."
              runbook: "docs/guides/runbook.md#seckillrequestsfailing"

  - name: a gate closes briefly, and later stays closed
    interval: 1m
    input_series:
      - {series: 'seckill_gates_closed', values: 0 1 0 0 1x4}
    alert_rule_test:
      - {alertname: SeckillGatesClosed, eval_time: 1m, exp_alerts: []}
      - {alertname: SeckillGatesClosed, eval_time: 2m, exp_alerts: []}
      - alertname: SeckillGatesClosed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "A sale returns 503 until its state in Redis is rebuilt."
              runbook: "docs/guides/runbook.md#seckillgatesclosed"

  - name: a short backlog in two processes, and then a long one
    interval: 1m
    input_series:
      - {series: 'seckill_backlog_age_seconds{instance="a"}', values: 20x4 60+60x4}
      - {series: 'seckill_backlog_age_seconds{instance="b"}', values: 20x4 60+60x4}
    alert_rule_test:
      - {alertname: SeckillBacklogOld, eval_time: 4m, exp_alerts: []}
      - alertname: SeckillBacklogOld
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "Accepted orders are not reaching MySQL."
              runbook: "docs/guides/runbook.md#seckillbacklogold"

  - name: the workers stop
    interval: 1m
    input_series:
      - {series: 'seckill_expiry_overdue_seconds', values: 3x4 63+60x4}
    alert_rule_test:
      - {alertname: SeckillExpiryStalled, eval_time: 4m, exp_alerts: []}
      - alertname: SeckillExpiryStalled
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "Unpaid orders are not expiring, so their units stay off sale."
              runbook: "docs/guides/runbook.md#seckillexpirystalled"

  - name: expiry is prompt, and then slow
    interval: 1m
    input_series:
      - {series: 'seckill_expiry_lateness_seconds_bucket{le="1"}', values: 0+100x15 1500x20}
      - {series: 'seckill_expiry_lateness_seconds_bucket{le="10"}', values: 0+100x15 1500x20}
      - {series: 'seckill_expiry_lateness_seconds_bucket{le="30"}', values: 0+100x36}
      - {series: 'seckill_expiry_lateness_seconds_bucket{le="+Inf"}', values: 0+100x36}
    alert_rule_test:
      - {alertname: SeckillExpiryLate, eval_time: 15m, exp_alerts: []}
      - alertname: SeckillExpiryLate
        eval_time: 33m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "One order in ten expires over 10 s late."
              runbook: "docs/guides/runbook.md#seckillexpirylate"

  - name: one backstop acts once, and another keeps acting
    interval: 1m
    input_series:
      - {series: 'seckill_backstop_total{backstop="sweep"}', values: 0 0 50x20}
      - {series: 'seckill_backstop_total{backstop="replay"}', values: 0+5x22}
    alert_rule_test:
      - {alertname: SeckillBackstopActing, eval_time: 10m, exp_alerts: []}
      - alertname: SeckillBackstopActing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket, backstop: replay}
            exp_annotations:
              summary: "The replay backstop keeps redoing work that the usual path missed."
              runbook: "docs/guides/runbook.md#seckillbackstopacting"

  - name: a rebuild fires the alert for 15 minutes
    interval: 1m
    input_series:
      - {series: 'seckill_gate_rebuilds_total', values: 0x4 1x25}
    alert_rule_test:
      - {alertname: SeckillGateRebuilt, eval_time: 4m, exp_alerts: []}
      - {alertname: SeckillGateRebuilt, eval_time: 25m, exp_alerts: []}
      - alertname: SeckillGateRebuilt
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "The state of a sale in Redis was rebuilt."
              runbook: "docs/guides/runbook.md#seckillgaterebuilt"

  - name: a refund is made, and a later one is not
    interval: 1m
    input_series:
      - {series: 'seckill_payments_waiting{status="refund_due"}', values: 1x30 0x9 1x70}
      - {series: 'seckill_payments_waiting{status="unmatched"}', values: 1x110}
    alert_rule_test:
      - {alertname: SeckillMoneyOwed, eval_time: 70m, exp_alerts: []}
      - alertname: SeckillMoneyOwed
        eval_time: 105m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "Refunds have been due for an hour."
              runbook: "docs/guides/runbook.md#seckillmoneyowed"

  - name: a payment waits for its order, and a later one has none
    interval: 1m
    input_series:
      - {series: 'seckill_payments_waiting{status="unmatched"}', values: 1 1 0x9 1x15}
      - {series: 'seckill_payments_waiting{status="refund_due"}', values: 1x27}
    alert_rule_test:
      - {alertname: SeckillMoneyUnmatched, eval_time: 15m, exp_alerts: []}
      - alertname: SeckillMoneyUnmatched
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "A payment matches no order."
              runbook: "docs/guides/runbook.md#seckillmoneyunmatched"

  - name: a message is parked
    interval: 1m
    input_series:
      - {series: 'seckill_parked_messages', values: 0x9 1x10}
    alert_rule_test:
      - {alertname: SeckillMessagesParked, eval_time: 9m, exp_alerts: []}
      - alertname: SeckillMessagesParked
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "Messages that no worker can use are parked."
              runbook: "docs/guides/runbook.md#seckillmessagesparked"

  - name: a batch panics
    interval: 1m
    input_series:
      - {series: 'seckill_panics_total', values: 0x4 1x20}
    alert_rule_test:
      - {alertname: SeckillPanicked, eval_time: 4m, exp_alerts: []}
      - alertname: SeckillPanicked
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "A process has recovered from a panic."
              runbook: "docs/guides/runbook.md#seckillpanicked"
      - {alertname: SeckillPanicked, eval_time: 20m, exp_alerts: []}

  - name: the receiver catches up, and later dies
    interval: 1m
    input_series:
      - {series: 'seckill_events_undelivered{state="late"}', values: 900x5 0x9 3x20}
      - {series: 'seckill_events_undelivered{state="failed"}', values: 1x36}
    alert_rule_test:
      - {alertname: SeckillEventsLate, eval_time: 20m, exp_alerts: []}
      - alertname: SeckillEventsLate
        eval_time: 33m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "Events are not being delivered to the shop."
              runbook: "docs/guides/runbook.md#seckilleventslate"

  - name: an event uses up its tries
    interval: 1m
    input_series:
      - {series: 'seckill_events_undelivered{state="failed"}', values: 0x4 1x3}
      - {series: 'seckill_events_undelivered{state="late"}', values: 1x8}
    alert_rule_test:
      - {alertname: SeckillEventsFailed, eval_time: 4m, exp_alerts: []}
      - alertname: SeckillEventsFailed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "Event deliveries have failed for good, so paid orders may not ship."
              runbook: "docs/guides/runbook.md#seckilleventsfailed"

  - name: a queue is bound late, and later deleted
    interval: 1m
    input_series:
      - {series: 'seckill_events_undelivered{state="unreceived"}', values: 4x2 0x6 1x10}
    alert_rule_test:
      - {alertname: SeckillEventsUnreceived, eval_time: 8m, exp_alerts: []}
      - alertname: SeckillEventsUnreceived
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "Events have reached no URL and no queue, so paid orders may not ship."
              runbook: "docs/guides/runbook.md#seckilleventsunreceived"

  - name: a rolling change, and later a worker that stays different
    interval: 1m
    input_series:
      - {series: seckill_worker_settings_differ, values: 1x5 0x9 1x20}
    alert_rule_test:
      - {alertname: SeckillWorkerSettingsDiffer, eval_time: 20m, exp_alerts: []}
      - alertname: SeckillWorkerSettingsDiffer
        eval_time: 33m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "The workers have different settings."
              runbook: "docs/guides/runbook.md#seckillworkersettingsdiffer"

  - name: the first login code that is ever refused
    interval: 1m
    input_series:
      - {series: 'seckill_login_codes_total{outcome="daily_cap"}', values: _x5 1x20}
      - {series: 'seckill_login_codes_total{outcome="sent"}', values: 0+9x25}
    alert_rule_test:
      - {alertname: SeckillSMSCapReached, eval_time: 4m, exp_alerts: []}
      - {alertname: SeckillSMSCapReached, eval_time: 20m, exp_alerts: []}
      - alertname: SeckillSMSCapReached
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "The daily cap on login codes is reached, so nobody new can sign in by phone."
              runbook: "docs/guides/runbook.md#seckillsmscapreached"

  - name: login codes are refused again on a later day
    interval: 1m
    input_series:
      - {series: 'seckill_login_codes_total{outcome="daily_cap"}', values: 7x20 8x5}
    alert_rule_test:
      - {alertname: SeckillSMSCapReached, eval_time: 19m, exp_alerts: []}
      - alertname: SeckillSMSCapReached
        eval_time: 23m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "The daily cap on login codes is reached, so nobody new can sign in by phone."
              runbook: "docs/guides/runbook.md#seckillsmscapreached"
