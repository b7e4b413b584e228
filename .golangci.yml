version: "2"

run:
  build-tags: [integration]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable: [depguard, errorlint, gocritic, revive, sloglint]
  settings:
    sloglint:
      context: scope
      key-naming-case: snake
      no-global: all
      static-msg: true
    depguard:
      # A package imports only from its own row and those above it: see "The folders" in docs/architecture.md.
      # Each rule bars one row from all the rows above it.
      rules:
        row-1:
          files: ["**/internal/base/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/catalog, desc: it is in row 1}
            - {pkg: github.com/driftledger/driftledger/internal/cloudtrail, desc: it is in row 1}
            - {pkg: github.com/driftledger/driftledger/internal/config, desc: it is in row 1}
            - {pkg: github.com/driftledger/driftledger/internal/deployment, desc: it is in row 1}
            - {pkg: github.com/driftledger/driftledger/internal/redact, desc: it is in row 1}
            - {pkg: github.com/driftledger/driftledger/internal/terraform, desc: it is in row 1}
        row-2:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform}/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/change, desc: it is in row 2}
            - {pkg: github.com/driftledger/driftledger/internal/finding, desc: it is in row 2}
        row-3:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding}/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/judge, desc: it is in row 3}
        row-4:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding,judge}/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/store, desc: it is in row 4}
            - {pkg: github.com/driftledger/driftledger/internal/ledger, desc: it is in row 4}
            - {pkg: github.com/driftledger/driftledger/internal/outbox, desc: it is in row 4}
        row-5:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding,judge,store,ledger,outbox}/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/ingest, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/lookup, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/gate, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/fix, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/export, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/inspect, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/trace, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/gap, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/coverage, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/modules, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/digest, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/escalation, desc: it is in row 5}
            - {pkg: github.com/driftledger/driftledger/internal/evidence, desc: it is in row 5}
        row-6:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding,judge,store,ledger,outbox,ingest,lookup,export,gate,fix,inspect,trace,gap,coverage,modules,digest,escalation,evidence}/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/view, desc: it is in row 6}
            - {pkg: github.com/driftledger/driftledger/internal/notify, desc: it is in row 6}
        row-7:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding,judge,store,ledger,outbox,ingest,lookup,export,gate,fix,inspect,trace,gap,coverage,modules,digest,escalation,evidence,view,notify}/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/adapter, desc: it is in row 7}
        row-8:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding,judge,store,ledger,outbox,ingest,lookup,export,gate,fix,inspect,trace,gap,coverage,modules,digest,escalation,evidence,view,notify,adapter}/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/app, desc: it is in row 8}
        row-9:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding,judge,store,ledger,outbox,ingest,lookup,export,gate,fix,inspect,trace,gap,coverage,modules,digest,escalation,evidence,view,notify,adapter,app}/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/cli, desc: it is in row 9}
            - {pkg: github.com/driftledger/driftledger/internal/lambda, desc: it is in row 9}
        no-io:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding,judge}/**", "!$test", "!**/base/text/screen*.go"]
          deny:
            - {pkg: database/sql, desc: rows 0 to 3 do no I/O}
            - {pkg: net/http, desc: rows 0 to 3 do no I/O}
            - {pkg: os, desc: rows 0 to 3 do no I/O}
        no-sdk:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding,judge,store,ledger,outbox,ingest,lookup,export,gate,fix,inspect,trace,gap,coverage,modules,digest,escalation,evidence,view,notify}/**", "!$test", "!**/store/dynamo/**", "!**/store/sqlite/**"]
          deny:
            - {pkg: github.com/aws, desc: SDKs are for the two stores and rows 7 to 9}
            - {pkg: github.com/slack-go, desc: SDKs are for the two stores and rows 7 to 9}
            - {pkg: github.com/google/go-github, desc: SDKs are for the two stores and rows 7 to 9}
            - {pkg: gitlab.com, desc: SDKs are for the two stores and rows 7 to 9}
            - {pkg: github.com/hashicorp/go-tfe, desc: SDKs are for the two stores and rows 7 to 9}
            - {pkg: github.com/hashicorp/go-plugin, desc: SDKs are for the two stores and rows 7 to 9}
            - {pkg: github.com/ncruces/go-sqlite3, desc: SDKs are for the two stores and rows 7 to 9}
        any-store:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding,judge,store,ledger,outbox,ingest,lookup,export,gate,fix,inspect,trace,gap,coverage,modules,digest,escalation,evidence,view,notify,adapter,app}/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/store/dynamo, desc: only an entry point chooses a store}
            - {pkg: github.com/driftledger/driftledger/internal/store/sqlite, desc: only an entry point chooses a store}
        test-support:
          files: ["**/internal/{base,catalog,cloudtrail,config,deployment,redact,terraform,change,finding,judge,store,ledger,outbox,ingest,lookup,export,gate,fix,inspect,trace,gap,coverage,modules,digest,escalation,evidence,view,notify,adapter,app,cli,lambda}/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/testkit, desc: it is for tests}
        one-fast-json:
          files: ["$all", "!**/base/fastjson/**"]
          deny:
            - {pkg: github.com/goccy/go-json, desc: use base/fastjson}
        lambda:
          files: ["**/functions/**", "**/internal/lambda/**", "!$test"]
          deny:
            - {pkg: github.com/driftledger/driftledger/internal/store/sqlite, desc: a function links no SQLite}
            - {pkg: github.com/driftledger/driftledger/internal/cli, desc: a function links no CLI}
