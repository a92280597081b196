package: openapi
generate:
  models: true
additional-imports:
  - package: seckill/app/sale
output-options:
  overlay:
    path: codegen/overlay.yaml
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [SKU, OK]
