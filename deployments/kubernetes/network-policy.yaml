# Only the ingress may reach the API, because seckill trusts X-Forwarded-For from the whole pod range.
# Only monitoring may reach the ops port, because that port has no password.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: seckill
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: seckill}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {seckill-ingress: "true"}
      ports: [{port: http}]
    - from:
        - namespaceSelector:
            matchLabels: {seckill-monitoring: "true"}
      ports: [{port: ops}]
