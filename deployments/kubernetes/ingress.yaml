# This uses the cluster's default ingress class. Its controller must not buffer Server-Sent Events.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: api
spec:
  tls:
    - {hosts: [drops.shop.example], secretName: seckill-tls}
  rules:
    - host: drops.shop.example
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: api
                port: {name: http}
