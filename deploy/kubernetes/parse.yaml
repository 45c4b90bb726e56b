apiVersion: apps/v1
kind: Deployment
metadata:
  name: mergehouse-parse
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: parse}
  template:
    metadata:
      labels: {app.kubernetes.io/component: parse}
    spec:
      containers:
        - name: worker
          args: [parse]
          env:
            - {name: GOMEMLIMIT, value: 800MiB}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {cpu: "2", memory: 1Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mergehouse-parse
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mergehouse-parse}
  minReplicas: 1
  maxReplicas: 12 # one for each partition
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
