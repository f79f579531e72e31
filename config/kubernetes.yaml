# Two relays: one leads, and the other takes over if it stops. Create their secret first:
#
#   kubectl create secret generic unstale \
#     --from-literal=database-url=postgres://USER:PASSWORD@HOST/DB \
#     --from-literal=redis-url=redis://HOST
apiVersion: apps/v1
kind: Deployment
metadata:
  name: unstale
  labels: {app.kubernetes.io/name: unstale}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: unstale}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: unstale}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: unstale}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: relay
          image: unstale:0.1.0 # Build the Dockerfile, push it, and name your copy here.
          env:
            - {name: UNSTALE_DATABASE_URL_FILE, value: /etc/unstale/database-url}
            - {name: UNSTALE_REDIS_URL_FILE, value: /etc/unstale/redis-url}
            - {name: UNSTALE_LOG_FORMAT, value: json}
          ports:
            - {name: http, containerPort: 8080}
          # /healthz is about the process alone, so an outage of either server restarts nothing.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          # /readyz holds a rollout back until the new relay reaches both servers.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          # No limit on CPU: a throttled relay is a stale cache.
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /etc/unstale, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: unstale}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: unstale
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: unstale}
