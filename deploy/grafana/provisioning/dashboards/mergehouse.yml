apiVersion: 1
providers:
  - name: mergehouse
    folder: mergehouse
    type: file
    options:
      path: /etc/grafana/dashboards
