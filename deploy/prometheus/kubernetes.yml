# For deploy/kubernetes: add this to your Prometheus's configuration.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: mergehouse
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [mergehouse]
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name, __meta_kubernetes_pod_container_port_name]
        regex: mergehouse;metrics
        action: keep
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
        target_label: worker
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance
