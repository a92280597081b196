package: openapi
generate:
  echo-server: true
output-options:
  overlay:
    path: codegen/overlay.yaml
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [SKU, OK]
