overlay: 1.0.0
info:
  title: Changes to openapi.yaml that apply only to the generated Go code
  version: "1"
actions:
  - description: The handlers check these parameters themselves, so that the error names the missing one in `field`.
    target: $.paths.*.*.parameters[?(@.in == 'query' && @.required == true)].required
    remove: true
  - description: The handler checks that a replay selects some events. With this rule, the Go type would be a union.
    target: $.components.schemas.ReplayRequest.allOf
    remove: true
