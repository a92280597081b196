package: openapi
generate:
  client: true
output-options:
  overlay:
    path: codegen/overlay.yaml
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [SKU, OK]
  # The client serves the operator's commands, so it leaves out the operations that they do not call.
  # To call one of these from Go, remove it here and run `make generate`.
  exclude-tags: [audience, provider, health]
  exclude-operation-ids:
    - getStorefront
    - sendLoginCode
    - logIn
    - getLogin
    - logOut
    - getShop
    - listSales
    - getSale
    - streamSale
    - buy
    - joinLine
    - getPlace
    - leaveLine
    - listOrders
    - getOrder
    - getHistory
    - cancelOrder
    - startCheckout
  user-templates:
    # admin_client.go decodes every response, so an empty template replaces the *WithResponse methods.
    client-with-responses.tmpl: |
      {{""}}
