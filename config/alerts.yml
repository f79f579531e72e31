# Prometheus alert rules for Unstale. docs/monitoring.md explains each one.
#
# Every relay of a target reports the same figures, so the rules aggregate by job and target. Give
# each database a job of its own, named "unstale" or "unstale-<something>".
groups:
  - name: unstale
    rules:
      - alert: UnstaleDown
        expr: >-
          max by (job) (up{job=~".*unstale.*"}) == 0
          or absent(up{job=~".*unstale.*"})
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No relay answers Prometheus
          description: Nothing may be invalidating Redis. Rows wait in the outbox. Start a relay.

      - alert: UnstaleNoLeader
        # The second half finds a target whose relays are all gone while its job has others.
        expr: >-
          max by (job, target) (unstale_leader) == 0
          or (max by (job, target) (max_over_time(unstale_leader[1h]))
              unless max by (job, target) (unstale_leader))
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No relay leads target {{ $labels.target }}
          description: "Rows wait in the outbox. Run: unstale status"

      - alert: UnstaleOutage
        expr: min by (job, target, dependency) (unstale_outage) == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No relay of target {{ $labels.target }} can use {{ $labels.dependency }}
          description: "The relay's log has the cause. Run: unstale doctor"

      - alert: UnstaleLagging
        expr: max by (job, target) (unstale_lag_seconds) > 10
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Target {{ $labels.target }} is {{ $value | humanizeDuration }} behind
          description: "Redis may hold stale values. Run: unstale status"

      - alert: UnstaleAlarm
        expr: max by (job, target) (unstale_alarm) == 1
        labels:
          severity: critical
        annotations:
          summary: Target {{ $labels.target }} may hold stale keys that the relay cannot find
          description: "Read the alarm in unstale status, act on it, then run: unstale ack"

      - alert: UnstaleDeadLetters
        expr: max by (job, target) (unstale_dead_letters) > 0
        labels:
          severity: warning
        annotations:
          summary: Target {{ $labels.target }} gave up on {{ $value | humanize }} keys
          description: "They may be stale. Run: unstale dead list"

      - alert: UnstaleRetrying
        expr: max by (job, target) (unstale_retries) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Redis keeps refusing keys of target {{ $labels.target }}
          description: "They may be stale. The table unstale.retry has the errors."

      - alert: UnstaleBrokenTemplate
        expr: max by (job) (unstale_broken_templates) > 0
        labels:
          severity: warning
        annotations:
          summary: A tracked template no longer fits its table
          description: "The view unstale.tracked names it. Track the table again."

      - alert: UnstaleBloomOutOfUse
        expr: min by (job, target, filter) (unstale_bloom_false_positive_ratio) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Bloom filter {{ $labels.filter }} of target {{ $labels.target }} turns nothing away
          description: "Absent ids reach the database. Run: unstale bloom rebuild"

      - alert: UnstaleOutboxGrowing
        # The file never shrinks, so its size alone would keep alerting after the cause is gone.
        expr: >-
          max by (job) (unstale_outbox_bytes) > 1024 ^ 3
          and max by (job) (delta(unstale_outbox_bytes[30m])) > 10 * 1024 ^ 2
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: The outbox takes {{ $value | humanize1024 }}B and keeps growing
          description: "A target is away, or a transaction is old. Run: unstale status"

      - alert: UnstaleRepairingOften
        expr: sum by (job, target) (increase(unstale_repairs_total[30m])) > 5
        labels:
          severity: warning
        annotations:
          summary: The Redis of target {{ $labels.target }} keeps losing writes
          description: "It fails over, restarts, is flushed or evicts. Run: unstale doctor"

      - alert: UnstaleKeysNeverFound
        expr: >-
          sum by (job, target) (increase(unstale_applied_total{op="evict"}[1h])) > 1000
          and sum by (job, target) (increase(unstale_keys_found_total[1h])) == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: No eviction of target {{ $labels.target }} has found its key for an hour
          description: "The application may spell its keys differently. Run: unstale why KEY"

      - alert: UnstaleFiguresUnknown
        expr: max by (job, target) (unstale_figures_known) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The backlog of target {{ $labels.target }} is unknown
          description: "The alerts on lag, dead letters and alarms are blind. Run: unstale doctor"
