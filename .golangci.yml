version: "2"

run:
  build-tags: [chaos, upgrade]

linters:
  default: standard
  enable:
    - containedctx
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      locale: UK
      # Names that Go and HTTP have chosen.
      ignore-rules: [authorization, unauthorized, marshaled, unmarshaled, initialize, canceled, dialer, normalizer, catalog]
    depguard:
      # Imports point one way: cmd, app, api, the use cases, the stores, sale. docs/internals/architecture.md shows it.
      # In each rule, a package may import from this project only what is allowed.
      rules:
        wiring:
          files: ["$all", "!**/cmd/**", "!$test", "!**/app/e2e/**", "!**/app/dev/testenv/**"]
          list-mode: lax
          deny: [{pkg: seckill/app$, desc: only commands and tests import the wiring}]
        checker:
          files: ["**/app/e2e/checker/*.go"]
          list-mode: lax
          deny: [{pkg: seckill, desc: the checker shares no code with what it checks}]
  exclusions:
    presets: [std-error-handling]
    rules:
      # The yardstick keeps the textbook's shape.
      - {path: cmd/bench/baseline, linters: [revive]}

formatters:
  enable: [gofmt, goimports, golines]
  settings:
    golines:
      max-len: 120
      reformat-tags: false
      chain-split-dots: false
    goimports:
      local-prefixes: [seckill]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
