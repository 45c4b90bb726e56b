groups:
  - name: mergehouse
    rules:
      - alert: MergehouseWorkerMissing
        # Discovery drops a worker that has stopped, so `up == 0` would miss it.
        expr: |
          label_replace(absent(up{job="mergehouse", worker="follow"} == 1), "worker", "follow", "", "")
          or label_replace(absent(up{job="mergehouse", worker="parse"} == 1), "worker", "parse", "", "")
          or label_replace(absent(up{job="mergehouse", worker="sink"} == 1), "worker", "sink", "", "")
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No {{ $labels.worker }} worker is running. The last line of its log says why.

      - alert: MergehouseWorkerRestarting
        expr: max by (worker) (changes(process_start_time_seconds{job="mergehouse"}[30m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.worker }} worker keeps restarting. Check its log and its memory limit.

      - alert: MergehouseStageStalled
        # By worker, since others that still move would hide one that is stuck.
        expr: |
          count by (stage) (
            sum by (stage, instance) (mergehouse_consumer_lag) > 0
            unless on (stage, instance) rate(mergehouse_events_out_total[5m]) > 0
          )
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: A {{ $labels.stage }} worker has messages waiting and writes none. They are lost when Kafka's retention ends.

      - alert: MergehouseFallingBehind
        expr: histogram_quantile(0.95, sum by (le) (rate(mergehouse_event_delay_seconds_bucket[5m]))) > 600
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Events take over ten minutes to reach the tables. Add workers to the stage with the most lag.

      - alert: MergehouseRetrying
        expr: sum by (worker, step) (rate(mergehouse_retries_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.worker }} worker keeps retrying its step "{{ $labels.step }}". Its log names the server.

      - alert: MergehouseSourceFailing
        expr: |
          sum by (source) (increase(mergehouse_source_errors_total[15m])) > 0
          unless on (source) time() - mergehouse_source_last_success_timestamp_seconds < 900
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: The source {{ $labels.source }} keeps failing. The follow worker's log has the error.

      - alert: MergehouseSourceStale
        expr: time() - max by (source) (mergehouse_source_last_success_timestamp_seconds) > 6 * 3600
        labels: {severity: warning}
        annotations:
          summary: The source {{ $labels.source }} has not been read to its end for six hours.

      - alert: MergehouseDeadLetters
        # A counter appears with its first dead letter, which increase() does not see.
        expr: |
          count by (stage) (
            increase(mergehouse_dead_letters_total[1h]) > 0
            or (mergehouse_dead_letters_total > 0 unless mergehouse_dead_letters_total offset 1h)
          )
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.stage }} stage refused input in the last hour. See `mergehouse dead-letters`.
