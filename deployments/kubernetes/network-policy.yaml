# Whoever reaches the API from the pod range is believed about a shopper's address, and the ops port has no password.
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
