# What every worker has. It is patched into each Deployment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-worker
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # A Service called mergehouse-... would set variables that read as flags.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: mergehouse
          env:
            - {name: MERGEHOUSE_CONFIG, value: /etc/mergehouse/config.yml}
            - {name: MERGEHOUSE_METRICS_LISTEN, value: ":9100"}
            - {name: MERGEHOUSE_LOG_FORMAT, value: json}
            - name: MERGEHOUSE_KAFKA_PASSWORD
              valueFrom:
                secretKeyRef: {name: mergehouse, key: kafka-password, optional: true}
          ports:
            - {name: metrics, containerPort: 9100}
          # A worker waits out an outage by itself, so liveness does not ask about its servers.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/mergehouse, readOnly: true}
      volumes:
        - name: config
          configMap: {name: mergehouse}
