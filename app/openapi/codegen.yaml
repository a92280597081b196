package: openapi
generate:
  models: true
  echo-server: true
  client: true
additional-imports:
  - package: seckill/app/sale
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [SKU, OK]
  response-type-suffix: Result
