# Every process reports the state of the whole installation, so the rules on that state use max().
groups:
  - name: seckill
    rules:
      - alert: SeckillNotScraped
        expr: absent(seckill_server_up)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No seckill process is being scraped.
          runbook: docs/guides/runbook.md#seckillnotscraped

      - alert: SeckillNoAPI
        expr: max(seckill_serves_api) == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: Workers are running, but no process serves the API.
          runbook: docs/guides/runbook.md#seckillnoapi

      - alert: SeckillProcessDown
        expr: up{job="seckill"} == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} does not respond to scrapes."
          runbook: docs/guides/runbook.md#seckillprocessdown

      - alert: SeckillServerAway
        expr: max by (server) (seckill_server_up) == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: No process can reach {{ $labels.server }}.
          runbook: docs/guides/runbook.md#seckillserveraway

      - alert: SeckillProcessCutOff
        expr: seckill_server_up == 0 and on (server) max by (server) (seckill_server_up) == 1
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} cannot reach {{ $labels.server }}, but other processes can."
          runbook: docs/guides/runbook.md#seckillprocesscutoff

      # Requiring over 10 failures stops a single failure on a quiet night from paging anyone.
      - alert: SeckillRequestsFailing
        expr: |
          sum(rate(seckill_http_request_seconds_count{status=~"5..", route!~"/healthz|/readyz"}[2m]))
            / sum(rate(seckill_http_request_seconds_count{route!~"/healthz|/readyz"}[2m])) > 0.05
          and sum(increase(seckill_http_request_seconds_count{status=~"5..", route!~"/healthz|/readyz"}[2m])) > 10
        for: 1m
        labels: {severity: page}
        annotations:
          summary: Over 5% of requests fail with 5xx.
          runbook: docs/guides/runbook.md#seckillrequestsfailing

      - alert: SeckillGatesClosed
        expr: max(seckill_gates_closed) > 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A sale returns 503 until its state in Redis is rebuilt.
          runbook: docs/guides/runbook.md#seckillgatesclosed

      - alert: SeckillBacklogOld
        expr: max(seckill_backlog_age_seconds) > 30
        for: 1m
        labels: {severity: page}
        annotations:
          summary: Accepted orders are not reaching MySQL.
          runbook: docs/guides/runbook.md#seckillbacklogold

      - alert: SeckillExpiryStalled
        expr: max(seckill_expiry_overdue_seconds) > 60
        for: 1m
        labels: {severity: page}
        annotations:
          summary: Unpaid orders are not expiring, so their units stay off sale.
          runbook: docs/guides/runbook.md#seckillexpirystalled

      - alert: SeckillExpiryLate
        expr: histogram_quantile(0.9, sum by (le) (rate(seckill_expiry_lateness_seconds_bucket[5m]))) > 10
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: One order in ten expires over 10 s late.
          runbook: docs/guides/runbook.md#seckillexpirylate

      # A backstop normally has some work after a restart or a deadline extension, so this waits 15 minutes.
      - alert: SeckillBackstopActing
        expr: sum by (backstop) (increase(seckill_backstop_total[5m])) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The {{ $labels.backstop }} backstop keeps redoing work that the usual path missed.
          runbook: docs/guides/runbook.md#seckillbackstopacting

      - alert: SeckillGateRebuilt
        expr: sum(increase(seckill_gate_rebuilds_total[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: The state of a sale in Redis was rebuilt.
          runbook: docs/guides/runbook.md#seckillgaterebuilt

      - alert: SeckillMoneyOwed
        expr: max(seckill_payments_waiting{status="refund_due"}) > 0
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: Refunds have been due for an hour.
          runbook: docs/guides/runbook.md#seckillmoneyowed

      - alert: SeckillMoneyUnmatched
        expr: max(seckill_payments_waiting{status="unmatched"}) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: A payment matches no order.
          runbook: docs/guides/runbook.md#seckillmoneyunmatched

      - alert: SeckillMessagesParked
        expr: max(seckill_parked_messages) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Messages that no worker can use are parked.
          runbook: docs/guides/runbook.md#seckillmessagesparked

      - alert: SeckillPanicked
        expr: sum(increase(seckill_panics_total[10m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: A process has recovered from a panic.
          runbook: docs/guides/runbook.md#seckillpanicked

      - alert: SeckillEventsLate
        expr: max(seckill_events_undelivered{state="late"}) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Events are not being delivered to the shop.
          runbook: docs/guides/runbook.md#seckilleventslate

      - alert: SeckillEventsFailed
        expr: max(seckill_events_undelivered{state="failed"}) > 0
        labels: {severity: page}
        annotations:
          summary: Event deliveries have failed for good, so paid orders may not ship.
          runbook: docs/guides/runbook.md#seckilleventsfailed

      - alert: SeckillEventsUnreceived
        expr: max(seckill_events_undelivered{state="unreceived"}) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Events have reached no URL and no queue, so paid orders may not ship.
          runbook: docs/guides/runbook.md#seckilleventsunreceived

      # Settings differ for a while during a rolling change, so this waits 15 minutes.
      - alert: SeckillWorkerSettingsDiffer
        expr: max(seckill_worker_settings_differ) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The workers have different settings.
          runbook: docs/guides/runbook.md#seckillworkersettingsdiffer

      # The series first appears when a code is refused, so increase() alone would miss that first refusal.
      - alert: SeckillSMSCapReached
        expr: |
          sum(increase(seckill_login_codes_total{outcome="daily_cap"}[10m])) > 0
          or sum(seckill_login_codes_total{outcome="daily_cap"} unless seckill_login_codes_total{outcome="daily_cap"} offset 10m) > 0
        labels: {severity: page}
        annotations:
          summary: The daily cap on login codes is reached, so nobody new can sign in by phone.
          runbook: docs/guides/runbook.md#seckillsmscapreached
