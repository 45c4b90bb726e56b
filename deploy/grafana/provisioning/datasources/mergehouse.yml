# The dashboards find these by uid.
apiVersion: 1
datasources:
  - name: ClickHouse
    uid: mergehouse-clickhouse
    type: grafana-clickhouse-datasource
    isDefault: true
    jsonData:
      host: clickhouse
      port: 9000
      protocol: native
      username: readonly
      defaultDatabase: mergehouse
    secureJsonData:
      password: $CLICKHOUSE_READONLY_PASSWORD
  - name: Prometheus
    uid: mergehouse-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    jsonData:
      timeInterval: 15s
