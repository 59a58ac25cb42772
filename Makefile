# Ordinary builds take no flags, so that build, test, vet and lint share one build cache.

VERSION   ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || sed -n 's/^appVersion: //p' manifests/berth/Chart.yaml)
IMAGE     ?= ghcr.io/berth-addon/berth:$(VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 linux/ppc64le linux/s390x darwin/amd64 darwin/arm64 windows/amd64
CLUSTERS  ?= 300
RUNS      ?= 3
FUZZTIME  ?= 30s

ARCHES = $(if $(filter 1,$(PUSH)),$(patsubst linux/%,%,$(filter linux/%,$(PLATFORMS))),$(shell go env GOARCH))

# Links programs for an image with no C library from the ordinary build cache. CGO_ENABLED=0 would compile everything again.
# The linker warns about looking up users and host names, which these Pods never do.
STATIC = $(if $(filter 1,$(shell go env CGO_ENABLED)),-linkmode=external -extldflags=-static)

# Starts a command that needs the lab's programs and the manager. exec lets Ctrl-C reach it.
# OCM_BIN is made absolute, because each package's tests run in that package's folder.
LAB = tools=$$(hack/tools.sh) && export PATH="$$PATH:$$tools" BERTH_BIN="$(CURDIR)/bin/berth" \
	$(if $(OCM_BIN),OCM_BIN="$(abspath $(OCM_BIN))") && exec

.PHONY: help build test test-node demo bench microbench simulate mutate fuzz generate verify baseline dist image

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-11s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/berth.
	go build -o bin/berth ./cmd/berth

# Go's test cache does not know that the tests run bin/berth, hence -count=1. verify runs go vet.
# The end-to-end suites mostly wait, so four packages run at once even on two cores. But volsync-addon-controller always takes port 8080.
test: build ## Run every test that needs no root. OCM_BIN=DIR uses OCM's own addon and work programs.
	@$(LAB) go test -vet=off -count=1 -timeout 20m -p $(if $(PREDECESSOR_BIN),1,4) ./...

test-node: ## Run the manager, the greeter and the cleanup Job as real Pods. It needs root and containerd.
	@hack/node-needs.sh
	go build -ldflags '-s -w $(STATIC)' -o bin/node/ ./cmd/berth ./test/node/greeter ./test/node/pause
	go run ./hack/image -tag lab.test/berth:test -version test -base scratch -output bin/node/image.tar $$(go env GOARCH)=bin/node/berth
	@$(LAB) sh -c 'tools=$$(hack/tools.sh kube-scheduler kubelet) && PATH="$$PATH:$$tools" \
		BERTH_NODE_BUILD="$(CURDIR)/bin/node" exec go test -vet=off -count=1 -timeout 15m -v ./test/node'

demo: build ## Install, move, upgrade and remove addons on a local hub. KEEP=1 leaves it running.
	go build -o bin/demo ./test/demo
	@$(LAB) bin/demo $(if $(filter 1,$(KEEP)),-keep)

bench: build ## Measure the manager on CLUSTERS clusters (300), RUNS times (3). See docs/performance.md for BASELINE and COMPARE.
	go build -o bin/scale ./test/scale
	@$(LAB) bin/scale -clusters $(CLUSTERS) -runs $(RUNS) -baseline '$(BASELINE)' -compare '$(COMPARE)'

microbench: ## Run the Go benchmarks.
	go test -run '^$$' -bench . -benchmem ./pkg/... ./internal/...

simulate: ## Run the simulation for a million steps.
	go test ./test/simulation -count=1 -timeout 6h -v -run TestSimulation -steps 1000000

mutate: ## Check that the tests notice when a safeguard is broken.
	@tools=$$(hack/tools.sh) && PATH="$$PATH:$$tools" go run ./test/mutate

fuzz: ## Run every fuzz target for FUZZTIME (30s).
	hack/fuzz.sh $(FUZZTIME)

generate: ## Regenerate the addon definition's JSON Schema and CRD, and VolSync's CRDs.
	go run ./hack/schema
	go -C hack/volsynccrds generate ./...

verify: ## Check formatting, generated files and compatibility with the last release, and run go vet and golangci-lint.
	@files=$$(gofmt -l .) && test -z "$$files" || { echo "Run gofmt -w on:" $$files >&2; exit 1; }
	go vet ./...
	hack/verify-generated.sh
	go run ./test/compat
	@tools=$$(hack/tools.sh golangci-lint) && PATH="$$PATH:$$tools" golangci-lint run

baseline: ## At a release, record its API, flags, chart values, output fields and metrics for verify.
	go run ./test/compat -write

dist: ## Write archives for PLATFORMS, the chart and checksums to dist/.
	hack/dist.sh $(VERSION) $(PLATFORMS)

image: ## Build IMAGE as bin/image.tar, with no daemon. PUSH=1 pushes it for every Linux platform. BASE is its base.
	for arch in $(ARCHES); do CGO_ENABLED=0 GOOS=linux GOARCH=$$arch go build -trimpath \
		-ldflags '-s -w -X github.com/berth-addon/berth/pkg/cli.version=$(VERSION)' -o bin/linux-$$arch/ ./cmd/berth || exit; done
	go run ./hack/image -tag $(IMAGE) -version $(VERSION) $(if $(BASE),-base $(BASE)) $(if $(filter 1,$(PUSH)),,-output bin/image.tar) \
		$(foreach arch,$(ARCHES),$(arch)=bin/linux-$(arch)/berth)
