apiVersion: apps/v1
kind: Deployment
metadata:
  name: mergehouse-follow
spec:
  # A second copy would only read the same sources again.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: follow}
  template:
    metadata:
      labels: {app.kubernetes.io/component: follow}
    spec:
      containers:
        - name: worker
          args: [follow, --data, /var/lib/mergehouse]
          env:
            # Half the limit: git needs the rest.
            - {name: GOMEMLIMIT, value: 2GiB}
            - name: GITHUB_TOKEN
              valueFrom:
                secretKeyRef: {name: mergehouse, key: github-token, optional: true}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {cpu: "2", memory: 4Gi}
          volumeMounts:
            - {name: clones, mountPath: /var/lib/mergehouse}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: clones
          persistentVolumeClaim: {claimName: mergehouse-clones}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
---
# Only a cache. The cursors are in Kafka.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: mergehouse-clones
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
