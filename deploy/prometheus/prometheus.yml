# For docker-compose.yml. The alerts need job="mergehouse" and the worker label.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: mergehouse
    # A service's name resolves to all its containers, however far it is scaled.
    dns_sd_configs:
      - names: [follow, parse, sink]
        type: A
        port: 9100
        refresh_interval: 15s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: worker
