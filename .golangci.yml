version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - depguard
    - durationcheck
    - errorlint
    - nilnesserr
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard: # Imports point one way: cmd → web → views → designer → catalog → internal.
      rules:
        below-web:
          files: ["!${base-path}/cmd/**", "!${base-path}/web/**"]
          deny:
            - pkg: libretto/web
            - pkg: github.com/labstack/echo
            - pkg: github.com/danielgtaylor/huma
        below-views:
          files: ["${base-path}/{designer,catalog,internal}/**"]
          deny:
            - pkg: libretto/views
        below-designer:
          files: ["${base-path}/{catalog,internal}/**"]
          deny:
            - pkg: libretto/designer
        below-catalog:
          files: ["${base-path}/internal/**"]
          deny:
            - pkg: libretto/catalog
        language:
          files: ["${base-path}/internal/{tosca,plan,splice}/**"]
          deny:
            - pkg: libretto/internal/store
              desc: checking, planning and splicing need no database
            - pkg: net/http
              desc: checking, planning and splicing need no network
        drivers:
          files: ["!${base-path}/internal/store/**"]
          deny:
            - pkg: github.com/jackc
              desc: what differs between the databases belongs in internal/store
            - pkg: modernc.org/sqlite
              desc: what differs between the databases belongs in internal/store
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
