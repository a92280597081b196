# Which servers `run`, `test`, `upgrade-test`, `bench` and `chaos` use: auto, system, conda or valkey.
SERVERS ?= $(or $(SECKILL_SERVERS),auto)
export SECKILL_SERVERS := $(SERVERS)

GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
OAPI_CODEGEN := go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0
GENERATED := models server client
WEB_TOOLS := app/web/node_modules/.package-lock.json

# The race detector needs a C compiler, and Go turns cgo off when it finds none.
RACE = $(if $(filter 1,$(shell go env CGO_ENABLED)),-race,$(warning No C compiler: testing without the race detector))

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PREFIX ?= $(HOME)/.local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
RELEASE_FLAGS ?= -trimpath
RELEASE_BUILD = CGO_ENABLED=0 go build $(RELEASE_FLAGS) -ldflags '-s -w -X seckill/app.version=$(VERSION)'

.PHONY: help run test build install dist lint check-deployments generate bench chaos scale-out upgrade-test test-valkey test-client

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1 \2/p' $(MAKEFILE_LIST) | while read -r name text; do printf '  make %-18s %s\n' "$$name" "$$text"; done

run: build ## Set up, and start seckill dev
	@exec bin/seckill dev

# All packages share one set of servers. Two packages at a time stay within MySQL's 500 connections on any machine.
# `make lint` runs go vet. Without GORACE, the race detector sleeps for a second as each package ends.
GO_TEST = go test -count=1 -p 2 -parallel 6 -vet=off

test: ## Set up, and run the tests on real servers and in Chromium; SKIP leaves tests out
	GORACE="atexit_sleep_ms=0 $$GORACE" go run ./cmd/servers -browser \
		$(GO_TEST) $(RACE) $(if $(SKIP),-skip '$(SKIP)') ./...

# Parts of the names of the API tests that depend on Redis.
REDIS_TESTS := Redis|Gate|Rebuil|Audit|Drift|Script|Crowd|Restock|Revival|LatePayment|Line|Admission|SigningIn
REDIS_TESTS := $(REDIS_TESTS)|LoginSession|ACode|SendingIs|WholeSale|DoctorPasses|ManySales|Terms|StockChanges
REDIS_TESTS := $(REDIS_TESTS)|WithAKey|Price|Lapse

test-valkey: ## Run the tests that depend on Redis, on Valkey
	SECKILL_SERVERS=valkey go run ./cmd/servers \
		sh -c "$(GO_TEST) ./app/gate ./lua/... && $(GO_TEST) ./app/e2e/api -run '$(REDIS_TESTS)'"

upgrade-test: ## Check that this code takes over the data and the work in flight of each release
	go run ./cmd/servers $(GO_TEST) -tags upgrade -timeout 20m ./app/e2e/upgrade

build: ## Write bin/seckill
	CGO_ENABLED=0 go build -o bin/seckill ./cmd/seckill

install: ## Put seckill in PREFIX/bin, which is ~/.local/bin by default
	$(RELEASE_BUILD) -o bin/install/seckill ./cmd/seckill
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/install/seckill "$(DESTDIR)$(PREFIX)/bin/seckill"

# git packs only what is committed, so a file of secrets beside the Compose file stays out.
dist: ## Write release archives and their checksums to bin/dist; PLATFORMS narrows it
	rm -rf bin/dist && mkdir -p bin/dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=seckill-$(VERSION)-$$os-$$arch; \
		GOOS=$$os GOARCH=$$arch $(RELEASE_BUILD) -o bin/dist/seckill ./cmd/seckill; \
		git -c tar.umask=022 archive --prefix=$$name/ --add-file=bin/dist/seckill -o bin/dist/$$name.tar.gz HEAD README.md CHANGELOG.md docs deployments ':!*_test.go'; \
		rm bin/dist/seckill; \
	done
	cd bin/dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > SHA256SUMS

check-deployments: ## Check the alerts, dashboard, Compose file and manifests with their own tools
	deployments/check

lint: $(WEB_TOOLS) ## Check the code, the browser scripts, the OpenAPI file, and that generated code is up to date
	cd app/web && npm run --silent lint
	go vet ./...
	$(GOLANGCI_LINT) run
	go mod tidy -diff
	@cd app/openapi && fresh=$$(mktemp) && trap 'rm -f "$$fresh"' EXIT && for part in $(GENERATED); do \
		$(OAPI_CODEGEN) -config codegen/$$part.yaml openapi.yaml > "$$fresh" || exit 1; \
		cmp -s "$$fresh" $$part.gen.go || { echo "app/openapi/$$part.gen.go is out of date: run make generate"; exit 1; }; \
	done

$(WEB_TOOLS): app/web/package-lock.json
	@command -v npm >/dev/null || { echo 'This target needs Node.js 20.19 or later, with npm'; exit 1; }
	cd app/web && npm ci --ignore-scripts --no-audit --no-fund

generate: ## Regenerate the Go types, server interface and client from the OpenAPI file
	cd app/openapi && for part in $(GENERATED); do \
		$(OAPI_CODEGEN) -config codegen/$$part.yaml -o $$part.gen.go openapi.yaml || exit 1; \
	done

test-client: build $(WEB_TOOLS) ## Run the TypeScript example against a temporary seckill dev
	go run ./cmd/servers
	cd app/web && npm run --silent test:client

bench: build ## Measure against the textbook baseline; BENCH passes flags
	CGO_ENABLED=0 go build -o bin/ ./cmd/bench/...
	bin/bench $(BENCH)

# Each fault at full length, the seeded runs, and the proof that the checker can fail.
CHAOS ?= Faults|Seeds|Mutants
SEEDS ?= 1-100

chaos: ## Break things under load and check the promises; CHAOS and SEEDS narrow it
	go run ./cmd/servers
	go test -tags chaos -count=1 -timeout 2h -v ./app/e2e/chaos -run 'TestChaos($(CHAOS))' -seeds $(SEEDS)

scale-out: ## Check the promises through failovers, a rolling restart and TLS; TOPOLOGY narrows it
	go run ./cmd/servers
	go test -tags chaos -count=1 -timeout 30m -v ./app/e2e/chaos -run 'TestTopology$(TOPOLOGY)'
