# You must provide a Secret named seckill, and your own Redis, RabbitMQ and MySQL: see docs/guides/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: seckill
resources: [namespace.yaml, api.yaml, worker.yaml, ingress.yaml, network-policy.yaml]

images:
  - {name: seckill, newName: seckill, newTag: set-me}

configMapGenerator:
  - name: seckill
    literals:
      # The addresses of the ingress controller's pods. Set this to your cluster's pod range.
      # network-policy.yaml stops the other pods in that range from reaching the API.
      - SECKILL_TRUSTED_PROXIES=10.244.0.0/16
