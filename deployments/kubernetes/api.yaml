apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: api}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: api}
      containers:
        - name: seckill
          image: seckill
          envFrom:
            - configMapRef: {name: seckill}
            - secretRef: {name: seckill}
          env:
            - {name: SECKILL_ROLE, value: api}
            - {name: SECKILL_LISTEN, value: ":8080"}
            - {name: SECKILL_OPS_LISTEN, value: ":9464"}
            # This gives the ingress time to notice that the pod is stopping. Draining then takes at most 10 s.
            - {name: SECKILL_DRAIN_DELAY, value: 5s}
          ports:
            - {name: http, containerPort: 8080}
            - {name: ops, containerPort: 9464}
          # No startup probe is needed, because /healthz responds while the process waits for its servers.
          livenessProbe:
            httpGet: {path: /healthz, port: ops}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: ops}
            periodSeconds: 5
            timeoutSeconds: 4
          # There is no CPU limit, because it would throttle the process at the peak of a sale.
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: api}
---
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 80, targetPort: http}
