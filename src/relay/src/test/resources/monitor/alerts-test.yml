# Unit tests of config/alerts.yml, for "promtool test rules". Samples are a minute apart.
rule_files:
  - ../../../../../../config/alerts.yml
tests:
  - name: one relay down is no fault, and both are
    interval: 1m
    input_series:
      - series: 'up{job="unstale",instance="a"}'
        values: 0x10
      - series: 'up{job="unstale",instance="b"}'
        values: 1x4 0x5
    alert_rule_test:
      - { alertname: UnstaleDown, eval_time: 5m, exp_alerts: [] }
      - alertname: UnstaleDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, job: unstale }
            exp_annotations:
              summary: No relay answers Prometheus
              description: Nothing may be invalidating Redis. Rows wait in the outbox. Start a relay.

  - name: the job is gone from service discovery
    interval: 1m
    input_series:
      - series: 'up{job="unstale",instance="a"}'
        values: 1x2 stale
    alert_rule_test:
      - { alertname: UnstaleDown, eval_time: 2m, exp_alerts: [] }
      - alertname: UnstaleDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No relay answers Prometheus
              description: Nothing may be invalidating Redis. Rows wait in the outbox. Start a relay.

  - name: a takeover is no fault, and two standbys are
    interval: 1m
    input_series:
      - series: 'unstale_leader{job="unstale",target="default",instance="a"}'
        values: 1 1 0x10
      - series: 'unstale_leader{job="unstale",target="default",instance="b"}'
        values: 0 0 0 1 1 0x7
    alert_rule_test:
      - { alertname: UnstaleNoLeader, eval_time: 2m, exp_alerts: [] }
      - { alertname: UnstaleNoLeader, eval_time: 4m, exp_alerts: [] }
      - alertname: UnstaleNoLeader
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, job: unstale, target: default }
            exp_annotations:
              summary: No relay leads target default
              description: "Rows wait in the outbox. Run: unstale status"

  - name: one target's relays vanish
    interval: 1m
    input_series:
      - series: 'unstale_leader{job="unstale",target="default",instance="a"}'
        values: 1 1 stale
      - series: 'unstale_leader{job="unstale",target="eu",instance="b"}'
        values: 1x90
    alert_rule_test:
      - alertname: UnstaleNoLeader
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical, job: unstale, target: default }
            exp_annotations:
              summary: No relay leads target default
              description: "Rows wait in the outbox. Run: unstale status"
      - { alertname: UnstaleNoLeader, eval_time: 70m, exp_alerts: [] }

  - name: an outage counts when every relay has it
    interval: 1m
    input_series:
      - series: 'unstale_outage{job="unstale",target="default",instance="a",dependency="redis"}'
        values: 1x10
      - series: 'unstale_outage{job="unstale",target="default",instance="b",dependency="redis"}'
        values: 0x4 1x5
    alert_rule_test:
      - { alertname: UnstaleOutage, eval_time: 4m, exp_alerts: [] }
      - alertname: UnstaleOutage
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, job: unstale, target: default, dependency: redis }
            exp_annotations:
              summary: No relay of target default can use redis
              description: "The relay's log has the cause. Run: unstale doctor"

  - name: the commit of a long transaction is no lag
    interval: 1m
    input_series:
      - series: 'unstale_lag_seconds{job="unstale",target="default",instance="a"}'
        values: 0 3600 0 0.2 9 90x5
    alert_rule_test:
      - { alertname: UnstaleLagging, eval_time: 1m, exp_alerts: [] }
      - { alertname: UnstaleLagging, eval_time: 6m, exp_alerts: [] }
      - alertname: UnstaleLagging
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical, job: unstale, target: default }
            exp_annotations:
              summary: Target default is 1m 30s behind
              description: "Redis may hold stale values. Run: unstale status"

  - name: an alarm fires until it is acknowledged
    interval: 1m
    input_series:
      - series: 'unstale_alarm{job="unstale",target="default",instance="a"}'
        values: 0 1 0
    alert_rule_test:
      - alertname: UnstaleAlarm
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: critical, job: unstale, target: default }
            exp_annotations:
              summary: Target default may hold stale keys that the relay cannot find
              description: "Read the alarm in unstale status, act on it, then run: unstale ack"
      - { alertname: UnstaleAlarm, eval_time: 2m, exp_alerts: [] }

  - name: two relays report the same dead letters once
    interval: 1m
    input_series:
      - series: 'unstale_dead_letters{job="unstale",target="default",instance="a"}'
        values: 0 3
      - series: 'unstale_dead_letters{job="unstale",target="default",instance="b"}'
        values: 0 3
    alert_rule_test:
      - { alertname: UnstaleDeadLetters, eval_time: 0m, exp_alerts: [] }
      - alertname: UnstaleDeadLetters
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: warning, job: unstale, target: default }
            exp_annotations:
              summary: Target default gave up on 3 keys
              description: "They may be stale. Run: unstale dead list"

  - name: a retry that soon succeeds is no fault
    interval: 1m
    input_series:
      - series: 'unstale_retries{job="unstale",target="default",instance="a"}'
        values: 1 1 0 2x10
    alert_rule_test:
      - { alertname: UnstaleRetrying, eval_time: 1m, exp_alerts: [] }
      - alertname: UnstaleRetrying
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: warning, job: unstale, target: default }
            exp_annotations:
              summary: Redis keeps refusing keys of target default
              description: "They may be stale. The table unstale.retry has the errors."

  - name: a template breaks
    interval: 1m
    input_series:
      - series: 'unstale_broken_templates{job="unstale",target="default",instance="a"}'
        values: 0 1
    alert_rule_test:
      - { alertname: UnstaleBrokenTemplate, eval_time: 0m, exp_alerts: [] }
      - alertname: UnstaleBrokenTemplate
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: warning, job: unstale }
            exp_annotations:
              summary: A tracked template no longer fits its table
              description: "The view unstale.tracked names it. Track the table again."

  - name: a Bloom filter is voided
    interval: 1m
    input_series:
      - series: 'unstale_bloom_false_positive_ratio{job="unstale",target="default",instance="a",filter="ids"}'
        values: 0.01x9 1x9
    alert_rule_test:
      - { alertname: UnstaleBloomOutOfUse, eval_time: 14m, exp_alerts: [] }
      - alertname: UnstaleBloomOutOfUse
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, job: unstale, target: default, filter: ids }
            exp_annotations:
              summary: Bloom filter ids of target default turns nothing away
              description: "Absent ids reach the database. Run: unstale bloom rebuild"

  - name: a large outbox counts only while it grows
    interval: 1m
    input_series:
      - series: 'unstale_outbox_bytes{job="unstale",target="default",instance="a"}'
        values: 1073741824+16777216x128 3221225472x60
    alert_rule_test:
      - { alertname: UnstaleOutboxGrowing, eval_time: 30m, exp_alerts: [] }
      - alertname: UnstaleOutboxGrowing
        eval_time: 64m
        exp_alerts:
          - exp_labels: { severity: warning, job: unstale }
            exp_annotations:
              summary: The outbox takes 2GiB and keeps growing
              description: "A target is away, or a transaction is old. Run: unstale status"
      - { alertname: UnstaleOutboxGrowing, eval_time: 170m, exp_alerts: [] }

  - name: a small outbox may grow
    interval: 1m
    input_series:
      - series: 'unstale_outbox_bytes{job="unstale",target="default",instance="a"}'
        values: 0+1000000x120
    alert_rule_test:
      - { alertname: UnstaleOutboxGrowing, eval_time: 120m, exp_alerts: [] }

  - name: one repair is routine
    interval: 1m
    input_series:
      - series: 'unstale_repairs_total{job="unstale",target="default",instance="a"}'
        values: 0 1x30 2+1x10
    alert_rule_test:
      - { alertname: UnstaleRepairingOften, eval_time: 30m, exp_alerts: [] }
      - alertname: UnstaleRepairingOften
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, job: unstale, target: default }
            exp_annotations:
              summary: The Redis of target default keeps losing writes
              description: "It fails over, restarts, is flushed or evicts. Run: unstale doctor"

  - name: evictions stop finding keys
    interval: 1m
    input_series:
      - series: 'unstale_applied_total{job="unstale",target="default",instance="a",op="evict"}'
        values: 0+100x200
      - series: 'unstale_keys_found_total{job="unstale",target="default",instance="a"}'
        values: 0+1x90 90x110
    alert_rule_test:
      - { alertname: UnstaleKeysNeverFound, eval_time: 90m, exp_alerts: [] }
      - alertname: UnstaleKeysNeverFound
        eval_time: 180m
        exp_alerts:
          - exp_labels: { severity: warning, job: unstale, target: default }
            exp_annotations:
              summary: No eviction of target default has found its key for an hour
              description: "The application may spell its keys differently. Run: unstale why KEY"

  - name: a few evictions prove nothing
    interval: 1m
    input_series:
      - series: 'unstale_applied_total{job="unstale",target="default",instance="a",op="evict"}'
        values: 0+1x120
      - series: 'unstale_keys_found_total{job="unstale",target="default",instance="a"}'
        values: 0x120
    alert_rule_test:
      - { alertname: UnstaleKeysNeverFound, eval_time: 120m, exp_alerts: [] }

  - name: one relay with figures is enough
    interval: 1m
    input_series:
      - series: 'unstale_figures_known{job="unstale",target="default",instance="a"}'
        values: 0x20
      - series: 'unstale_figures_known{job="unstale",target="default",instance="b"}'
        values: 1x9 0x10
    alert_rule_test:
      - { alertname: UnstaleFiguresUnknown, eval_time: 9m, exp_alerts: [] }
      - alertname: UnstaleFiguresUnknown
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, job: unstale, target: default }
            exp_annotations:
              summary: The backlog of target default is unknown
              description: "The alerts on lag, dead letters and alarms are blind. Run: unstale doctor"
