apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpface
spec:
  selector:
    matchLabels: {app: gpface}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: gpface}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      automountServiceAccountToken: false
      # Else the Service would set GPFACE_PORT to its own address.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: gpface
          image: gpface:0.2.0
          ports:
            - {name: http, containerPort: 8000}
          env:
            - name: GPFACE_API_KEY
              valueFrom:
                secretKeyRef: {name: gpface, key: api-key}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            # Above the peak in docs/benchmarks.md.
            limits: {cpu: "1", memory: 1536Mi}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Keep answering until the Service has stopped sending traffic here.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: store, mountPath: /var/lib/gpface, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
        # Empty, so the bundled model serves. For your own, name a claim that all pods can read.
        - name: store
          emptyDir: {}
