# promtool test rules deploy/prometheus/alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy pipeline that works, then idles, raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="mergehouse", worker="follow"}', values: 1x120}
      - {series: 'up{job="mergehouse", worker="parse"}', values: 1x120}
      - {series: 'up{job="mergehouse", worker="sink"}', values: 1x120}
      - {series: 'process_start_time_seconds{job="mergehouse", worker="sink"}', values: 1x10 600x110}
      - {series: 'mergehouse_consumer_lag{stage="sink", instance="a", partition="0"}', values: 6000-100x60 0x59}
      - {series: 'mergehouse_events_out_total{stage="sink", instance="a"}', values: 0+100x60 6000x59}
      - {series: 'mergehouse_event_delay_seconds_bucket{le="1"}', values: 0+100x60 6000x59}
      - {series: 'mergehouse_event_delay_seconds_bucket{le="+Inf"}', values: 0+100x60 6000x59}
      - {series: 'mergehouse_retries_total{worker="sink", step="write"}', values: 1+5x3 16x116}
      - {series: 'mergehouse_source_errors_total{source="flaky"}', values: 0+1x120}
      - {series: 'mergehouse_source_last_success_timestamp_seconds{source="flaky"}', values: 0+60x120}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[2h])', eval_time: 2h, exp_samples: []}

  - name: one worker vanishes, one is unreachable, and one of two is enough
    interval: 1m
    input_series:
      - {series: 'up{job="mergehouse", worker="follow"}', values: 1x4 stale}
      - {series: 'up{job="mergehouse", worker="parse", instance="a"}', values: 1x20}
      - {series: 'up{job="mergehouse", worker="parse", instance="b"}', values: 0x20}
      - {series: 'up{job="mergehouse", worker="sink"}', values: 1x4 0x15}
    alert_rule_test:
      - {alertname: MergehouseWorkerMissing, eval_time: 8m}
      - alertname: MergehouseWorkerMissing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, worker: follow}
            exp_annotations: {summary: No follow worker is running. The last line of its log says why.}
          - exp_labels: {severity: critical, worker: sink}
            exp_annotations: {summary: No sink worker is running. The last line of its log says why.}

  - name: a crash loop
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="mergehouse", worker="parse"}', values: 0+60x10}
      - {series: 'process_start_time_seconds{job="other", worker="sink"}', values: 0+60x10}
    alert_rule_test:
      - {alertname: MergehouseWorkerRestarting, eval_time: 2m}
      - alertname: MergehouseWorkerRestarting
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, worker: parse}
            exp_annotations: {summary: A parse worker keeps restarting. Check its log and its memory limit.}

  - name: a sink that has never written, beside one that works
    interval: 1m
    input_series:
      - {series: 'mergehouse_consumer_lag{stage="sink", instance="a", partition="0"}', values: 50x20}
      - {series: 'mergehouse_consumer_lag{stage="sink", instance="b", partition="1"}', values: 50x20}
      - {series: 'mergehouse_events_out_total{stage="sink", instance="b"}', values: 0+100x20}
      - {series: 'mergehouse_retries_total{worker="sink", step="write"}', values: 0+12x20}
    alert_rule_test:
      - {alertname: MergehouseStageStalled, eval_time: 9m}
      - alertname: MergehouseStageStalled
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, stage: sink}
            exp_annotations: {summary: A sink worker has messages waiting and writes none. They are lost when Kafka's retention ends.}
      - alertname: MergehouseRetrying
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, worker: sink, step: write}
            exp_annotations: {summary: The sink worker keeps retrying its step "write". Its log names the server.}

  - name: a long backlog
    interval: 1m
    input_series:
      - {series: 'mergehouse_event_delay_seconds_bucket{le="524.288"}', values: 0x40}
      - {series: 'mergehouse_event_delay_seconds_bucket{le="1048.576"}', values: 0+100x40}
      - {series: 'mergehouse_event_delay_seconds_bucket{le="+Inf"}', values: 0+100x40}
    alert_rule_test:
      - {alertname: MergehouseFallingBehind, eval_time: 25m}
      - alertname: MergehouseFallingBehind
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Events take over ten minutes to reach the tables. Add workers to the stage with the most lag.}

  - name: a source that never worked, one that hangs, and a single bad webhook
    interval: 1m
    input_series:
      - {series: 'mergehouse_source_errors_total{source="private"}', values: 1+1x40}
      - {series: 'mergehouse_source_errors_total{source="webhook"}', values: 1x10 2x30}
      - {series: 'mergehouse_source_last_success_timestamp_seconds{source="hung"}', values: 0x370}
    alert_rule_test:
      - alertname: MergehouseSourceFailing
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: warning, source: private}
            exp_annotations: {summary: The source private keeps failing. The follow worker's log has the error.}
      - {alertname: MergehouseSourceStale, eval_time: 5h}
      - alertname: MergehouseSourceStale
        eval_time: 6h5m
        exp_alerts:
          - exp_labels: {severity: warning, source: hung}
            exp_annotations: {summary: The source hung has not been read to its end for six hours.}

  - name: the first dead letter, a quiet hour, and another
    interval: 1m
    input_series:
      - {series: 'mergehouse_dead_letters_total{stage="parse"}', values: _x10 1x100 2x10}
    alert_rule_test:
      - alertname: MergehouseDeadLetters
        eval_time: 11m
        exp_alerts: &refused
          - exp_labels: {severity: warning, stage: parse}
            exp_annotations: {summary: The parse stage refused input in the last hour. See `mergehouse dead-letters`.}
      - {alertname: MergehouseDeadLetters, eval_time: 100m}
      - {alertname: MergehouseDeadLetters, eval_time: 115m, exp_alerts: *refused}
