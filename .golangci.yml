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
          files: ["$all", "!**/cmd/**", "!$test", "!**/app/e2e/**"]
          list-mode: lax
          deny: [{pkg: seckill/app$, desc: only commands and tests import the wiring}]
        sale:
          files: ["**/app/sale/*.go", "**/broker/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: seckill, desc: the rules and the broker depend on nothing}]
        platform:
          files: ["**/app/platform/*.go", "**/app/platform/*/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/app/platform, seckill/app/sale$]
          deny: [{pkg: seckill, desc: plumbing knows no store and no use case}]
        lineindex:
          files: ["**/app/line/lineindex/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/app/sale$]
          deny: [{pkg: seckill, desc: the index knows only the rules}]
        gate:
          files: ["**/app/gate/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/app/sale$, seckill/lua$]
          deny: [{pkg: seckill, desc: a store knows no other store and no use case}]
        ledger:
          files: ["**/app/ledger/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/app/sale$, seckill/app/line/lineindex$, seckill/app/platform]
          deny: [{pkg: seckill, desc: a store knows no other store and no use case}]
        worker:
          files: ["**/app/worker/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/app/sale$, seckill/app/ledger$, seckill/app/platform, seckill/broker$]
          deny: [{pkg: seckill, desc: a loop lives with its use case}]
        catalog:
          files: ["**/app/catalog/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/app/sale$, seckill/app/gate$, seckill/app/ledger$, seckill/app/platform]
          deny: [{pkg: seckill, desc: see the table of packages in architecture.md}]
        orders:
          files: ["**/app/orders/*.go", "!$test"]
          list-mode: lax
          allow:
            - seckill/app/sale$
            - seckill/app/gate$
            - seckill/app/ledger$
            - seckill/app/platform
            - seckill/app/catalog$
            - seckill/app/stats$
            - seckill/app/worker$
            - seckill/broker$
          deny: [{pkg: seckill, desc: see the table of packages in architecture.md}]
        payments:
          files: ["**/app/payments/*.go", "!$test"]
          list-mode: lax
          allow:
            - seckill/app/sale$
            - seckill/app/ledger$
            - seckill/app/platform
            - seckill/app/catalog$
            - seckill/app/orders$
            - seckill/app/worker$
          deny: [{pkg: seckill, desc: see the table of packages in architecture.md}]
        line:
          files: ["**/app/line/*.go", "!$test"]
          list-mode: lax
          allow:
            - seckill/app/sale$
            - seckill/app/gate$
            - seckill/app/ledger$
            - seckill/app/platform
            - seckill/app/catalog$
            - seckill/app/orders$
            - seckill/app/line/lineindex$
            - seckill/app/worker$
          deny: [{pkg: seckill, desc: see the table of packages in architecture.md}]
        reconcile:
          files: ["**/app/reconcile/*.go", "!$test"]
          list-mode: lax
          allow:
            - seckill/app/sale$
            - seckill/app/gate$
            - seckill/app/ledger$
            - seckill/app/platform
            - seckill/app/orders$
            - seckill/app/worker$
            - seckill/broker$
          deny: [{pkg: seckill, desc: see the table of packages in architecture.md}]
        admin:
          files: ["**/app/admin/*.go", "!$test"]
          list-mode: lax
          allow:
            - seckill/app/sale$
            - seckill/app/gate$
            - seckill/app/ledger$
            - seckill/app/platform
            - seckill/app/catalog$
            - seckill/app/reconcile$
          deny: [{pkg: seckill, desc: see the table of packages in architecture.md}]
        stream:
          files: ["**/app/stream/*.go", "!$test"]
          list-mode: lax
          allow:
            - seckill/app/sale$
            - seckill/app/gate$
            - seckill/app/ledger$
            - seckill/app/platform
            - seckill/app/catalog$
            - seckill/app/line$
            - seckill/app/line/lineindex$
          deny: [{pkg: seckill, desc: see the table of packages in architecture.md}]
        outbox:
          files: ["**/app/outbox/*.go", "!$test"]
          list-mode: lax
          allow:
            - seckill/app/sale$
            - seckill/app/ledger$
            - seckill/app/platform
            - seckill/app/openapi/convert$
            - seckill/app/worker$
            - seckill/broker$
          deny: [{pkg: seckill, desc: see the table of packages in architecture.md}]
        providers:
          files: ["**/app/payments/*/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/app/sale$, seckill/app/payments$, seckill/app/openapi, seckill/app/platform]
          deny: [{pkg: seckill, desc: a provider touches no store}]
        features:
          files: ["**/app/audience/*.go", "**/app/auth/*.go", "**/app/login/*.go", "**/app/stats/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/app/sale$, seckill/app/login$, seckill/app/platform, seckill/lua$]
          deny: [{pkg: seckill, desc: these stay out of the order path}]
        files:
          files: ["**/app/files/*/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/app/sale$, seckill/app/files, seckill/app/openapi, seckill/app/platform/random$]
          deny: [{pkg: seckill, desc: files know only the rules and the API's types}]
        api:
          files: ["**/app/api/*.go", "!$test", "!**/app/e2e/**"]
          list-mode: lax
          deny: [{pkg: seckill/app/gate$, desc: Redis is reached through the use cases}]
        dev:
          files: ["$all", "!**/cmd/**", "!$test", "!**/app/e2e/**", "!**/app/dev/**"]
          list-mode: lax
          deny: [{pkg: seckill/app/dev/, desc: the service does not depend on the tools around it}]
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
