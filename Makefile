GO      ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -X github.com/waitall/waitall/internal/version.version=$(VERSION)

# make test PACKAGES=./e2e TESTFLAGS='-run Stack'
PACKAGES  ?= ./...
TESTFLAGS ?=
# make bench BENCHFLAGS='-run callcost -rounds 15'
BENCHFLAGS ?=
# make test-conda OPENMPI5=/opt/openmpi MPICH5=/opt/mpich
CONDA_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/waitall-test
OPENMPI5    ?= $(CONDA_CACHE)/openmpi5
MPICH5      ?= $(CONDA_CACHE)/mpich5
CHROMIUM ?= chromium

BIN          := bin
DEMO         := $(BIN)/demo
PICTURE      := $(BIN)/picture
DEMO_METRICS := i.mpisend:i.mpireceive:i.mpibytessent:i.mpitime

.PHONY: build demo picture test test-conda lint bench clean

build:
	CGO_ENABLED=0 $(GO) build -ldflags '$(LDFLAGS)' -o $(BIN)/ ./cmd/collect ./cmd/erprint
	CGO_ENABLED=0 $(GO) build -o $(BIN)/examples/ ./examples/...

demo: build
	@rm -rf $(DEMO) && mkdir -p $(DEMO)
	@printf '\n== Record a halo exchange, and a variant that packs its messages\n'
	$(BIN)/collect -o $(DEMO)/halo.er -- $(BIN)/examples/halo
	$(BIN)/collect -o $(DEMO)/packed.er -- $(BIN)/examples/halo -packed
	@printf '\n== Which functions send and receive?\n'
	$(BIN)/erprint -metrics $(DEMO_METRICS) $(DEMO)/halo.er
	@printf '\n== What did packing change?\n'
	$(BIN)/erprint diff -metrics i.mpisend:i.mpitime $(DEMO)/halo.er $(DEMO)/packed.er

# The README's picture. Chromium refuses to run as root in its sandbox.
picture: build
	@rm -rf $(PICTURE) && mkdir -p $(PICTURE)
	cd $(PICTURE) && ../collect -o stencil.er -np 6 --latency 150us -- ../examples/stencil -steps 20
	cd $(PICTURE) && ../erprint -html report.html stencil.er
	$(CHROMIUM) --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
		--disable-component-update --disable-sync $(if $(filter 0,$(shell id -u)),--no-sandbox) \
		--user-data-dir=$(PICTURE)/browser --hide-scrollbars --window-size=1400,760 --virtual-time-budget=5000 \
		--screenshot=docs/timeline.png 'file://$(abspath $(PICTURE))/report.html#timeline?rank=3&from=0.0055&to=0.0235&at=0.015'

# -count=1: Go's test cache cannot see the commands, compilers and MPI libraries that tests run.
test:
	@$(GO) run ./internal/tools/testreport $(GO) test -json -count=1 -timeout 40m $(TESTFLAGS) $(PACKAGES)

test-conda: $(OPENMPI5)/bin/mpicc $(MPICH5)/bin/mpicc
	@WAITALL_TEST_MPI=$(abspath $(OPENMPI5)):$(abspath $(MPICH5)) $(MAKE) --no-print-directory test PACKAGES=./e2e

$(CONDA_CACHE)/%5/bin/mpicc:
	micromamba create --yes --prefix $(CONDA_CACHE)/$*5 --override-channels --channel conda-forge '$*=5' gfortran

# go list names the folders, since gofmt alone would descend into node_modules.
lint: node_modules/.package-lock.json
	@unformatted=$$(gofmt -l $$($(GO) list -f '{{.Dir}}' ./...)) && test -z "$$unformatted" || { echo "needs gofmt: $$unformatted"; exit 1; }
	$(GO) vet ./...
	golangci-lint run ./...
	npm run --silent lint

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

bench: build
	$(GO) run ./bench $(BENCHFLAGS)

clean:
	rm -rf $(BIN)
