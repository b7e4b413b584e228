FUNCTIONS := $(notdir $(wildcard functions/*))
# The Terraform module runs the functions on arm64. Only a test builds them for anything else.
FUNCTION_ARCH := arm64
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/driftledger
TERRAFORM ?= terraform
DEPLOYMENT ?= infra/examples/single-account

.DELETE_ON_ERROR:
.PHONY: help deploy infra-check demo test race oracle build snapshot release fixture integration lint catalog bench microbench FORCE

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: ## Run a sample estate through driftledger (needs only Go)
	@go run ./cmd/driftledger demo

test: ## Run the tests (needs only Go)
	go test ./...

race: ## Run the tests of concurrent writers under the race detector (needs a C compiler)
	CGO_ENABLED=1 go test -race ./internal/store/sqlite
	CGO_ENABLED=1 go test -race ./internal/ingest -run 'ConcurrentWriters|AWriterSees|NextRound|HoweverOftenTheyClick'

# ORACLE takes flags, as in ORACLE=-oracle.seed=42 to judge one history again.
oracle: ## Judge the findings of 10,000 simulated histories on both stores (40 minutes, 8 GB)
	GOGC=400 go test ./internal/ingest -count 1 -timeout 120m -v -run '^TestOracle$$' -oracle.histories 10000 $(ORACLE) | \
		awk '!/=== (RUN|NAME)|--- PASS: TestOracle\// { print } /^ok/ { ok = 1 } END { exit !ok }'

build: $(FUNCTIONS:%=dist/%.zip) ## Build each Lambda function as dist/NAME.zip, for arm64

# Go knows what is stale, so it is always asked. With a fixed time and mode, and no build id,
# the same source gives the same zip, and Terraform sees no change.
dist/%.zip: FORCE
	CGO_ENABLED=0 GOOS=linux GOARCH=$(FUNCTION_ARCH) go build -trimpath -buildvcs=false -tags lambda.norpc -ldflags '-s -w -buildid=' -o dist/$*/bootstrap ./functions/$*
	chmod 755 dist/$*/bootstrap
	TZ=UTC touch -t 198001020000 dist/$*/bootstrap
	rm -f $@
	TZ=UTC zip -qXj $@ dist/$*/bootstrap

snapshot: ## Build all that a release holds in dist/release, and publish nothing
	scripts/install.sh goreleaser
	"$(TOOLS)/bin/goreleaser" release --clean --snapshot $(GORELEASER_FLAGS)

release: ## Build the tag that is checked out, and draft its release on GitHub (needs GITHUB_TOKEN)
	scripts/install.sh goreleaser
	"$(TOOLS)/bin/goreleaser" release --clean $(GORELEASER_FLAGS)

fixture: ## Keep what this version stores as internal/compatibility/testdata/NAME, for later ones to open
	go test ./internal/compatibility -count 1 -run '^TestThisVersion$$' -keep '$(or $(NAME),$(error name the folder, as in: make fixture NAME=v2))'

deploy: build ## Build the functions and apply the Terraform in the folder DEPLOYMENT (see docs/deploy.md)
	$(TERRAFORM) -chdir="$(DEPLOYMENT)" init
	$(TERRAFORM) -chdir="$(DEPLOYMENT)" apply

infra-check: ## Validate, test and lint the Terraform module and its examples
	scripts/install.sh terraform terraform-provider-aws tflint
	infra/check.sh

# DRIFTLEDGER_ESTATE may name a folder with a second estate to run: see integration/README.md.
integration: ## Apply the module to moto, run the real functions on it, and upgrade the last release (needs micromamba and git's history)
	scripts/install.sh moto lambda-emulator terraform opentofu terragrunt terraform-provider-aws chromium goreleaser
	go mod download
	PATH="$(TOOLS)/bin:$$PATH" go test -tags integration -count 1 -timeout 45m ./internal/store/... $(addprefix ./integration/,. adopt browser inspect release tools)

# golangci-lint's cache holds file names, so one that is shared reports what it found in another checkout.
lint: export GOLANGCI_LINT_CACHE := $(TOOLS)/golangci-lint$(CURDIR)
lint: ## Run golangci-lint on every module, and actionlint on the workflows
	scripts/install.sh golangci-lint actionlint
	"$(TOOLS)/bin/actionlint" .github/workflows/*.yaml
	scripts/each-module.sh "$(TOOLS)/bin/golangci-lint" run --config "$(CURDIR)/.golangci.yml" ./...

catalog: ## Generate the catalog of AWS calls and Terraform types again
	tools/catalog/generate.sh

# BENCH takes flags and the names of benchmarks, as in BENCH='-scale 0.1 scan'. BENCH=-help lists them.
bench: ## Measure speed and scale beside their baselines (needs micromamba)
	scripts/install.sh duckdb lambda-emulator moto terraform terraform-provider-aws
	PATH="$(TOOLS)/bin:$$PATH" go run ./bench $(BENCH)

microbench: ## Run each package's own Go benchmarks
	go test -run '^$$' -bench . -benchmem ./...
