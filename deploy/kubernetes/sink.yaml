apiVersion: apps/v1
kind: Deployment
metadata:
  name: mergehouse-sink
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: sink}
  template:
    metadata:
      labels: {app.kubernetes.io/component: sink}
    spec:
      containers:
        - name: worker
          args: [sink]
          env:
            - {name: GOMEMLIMIT, value: 800MiB}
            - name: MERGEHOUSE_CLICKHOUSE
              valueFrom:
                secretKeyRef: {name: mergehouse, key: clickhouse}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mergehouse-sink
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mergehouse-sink}
  minReplicas: 1
  maxReplicas: 4 # ClickHouse prefers a few large inserts to many small ones
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
