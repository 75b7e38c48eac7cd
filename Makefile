GO      ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || sed -n 's/^const unstamped = "\(.*\)"/\1/p' internal/base/version/version.go)
BUILD   := CGO_ENABLED=0 $(GO) build -trimpath -ldflags '-X github.com/waitall/waitall/internal/base/version.version=$(VERSION)'

# make install PREFIX=/usr DESTDIR=/tmp/package
PREFIX ?= /usr/local
# make dist ARCHITECTURES=arm64
ARCHITECTURES ?= amd64 arm64

# make test PACKAGES=./e2e TESTFLAGS='-run Stack'
PACKAGES  ?= ./...
TESTFLAGS ?=
# make bench BENCHFLAGS='-run callcost -rounds 15'
BENCHFLAGS ?=
# make test-conda OPENMPI5=/opt/openmpi MPICH5=/opt/mpich
CONDA_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/waitall-test
OPENMPI5    ?= $(CONDA_CACHE)/openmpi5
MPICH5      ?= $(CONDA_CACHE)/mpich5
INTEL       ?= $(CONDA_CACHE)/impi
MVAPICH     ?= $(CONDA_CACHE)/mvapich
# make test-python PYTHONS=/opt/python3.12
PYTHONS     ?= $(addprefix $(CONDA_CACHE)/python,3.9 3.10 3.12 3.13 3.13t 3.14)
CHROMIUM ?= chromium

BIN          := bin
SHARE        := $(BIN)/share
DIST         := dist
ROOT         := $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
COMMANDS     := collect erprint
DEMO         := $(BIN)/demo
PICTURE      := $(BIN)/picture

# The end-to-end tests that work the collector hardest.
SANITIZED_TESTS := Sanitizers SendsAndProbes CompletionCalls PersistentRequests WhatIsNoMessage ElusiveRequests \
	CollectivesAreCalls Coverage RandomProgramsOnRealMPI CrossThreads Stacks SameAddress InsideShows UCXShows \
	VariablesFollow VariablesShow OwnUseOfVariables DrainedCommunicators SpanAPause \
	PollsFold FortranSpecial FastSampling ErrorHandler PythonStacks

# Where each shell looks for the completions of the command that % stands for.
BASH_COMPLETION := bash-completion/completions/%
ZSH_COMPLETION  := zsh/site-functions/_%
FISH_COMPLETION := fish/vendor_completions.d/%.fish
MAN_PAGE        := man/man1/%.1
GENERATED       := $(foreach place,$(BASH_COMPLETION) $(ZSH_COMPLETION) $(FISH_COMPLETION) $(MAN_PAGE),$(COMMANDS:%=$(place)))

.PHONY: build commands share install uninstall dist demo picture test test-conda test-firefox test-python test-sanitizers lint bench clean

build: commands
	CGO_ENABLED=0 $(GO) build -o $(BIN)/examples/ ./examples/...

commands:
	$(BUILD) -o $(BIN)/ ./cmd/...

# Each command prints its own manual page and completions.
share: commands
	@rm -rf $(SHARE) && mkdir -p $(addprefix $(SHARE)/,$(dir $(GENERATED)) doc/waitall)
	$(call generate,collect,--)
	$(call generate,erprint,)
	cp -R README.md docs $(SHARE)/doc/waitall

define generate
$(BIN)/$1 $2man >$(SHARE)/$(1:%=$(MAN_PAGE))
$(BIN)/$1 $2completion bash >$(SHARE)/$(1:%=$(BASH_COMPLETION))
$(BIN)/$1 $2completion zsh >$(SHARE)/$(1:%=$(ZSH_COMPLETION))
$(BIN)/$1 $2completion fish >$(SHARE)/$(1:%=$(FISH_COMPLETION))
endef

install: share
	install -D -m 755 -t '$(ROOT)/bin' $(COMMANDS:%=$(BIN)/%)
	@(cd $(SHARE) && find . -type f) | while read -r file; do \
		install -D -m 644 "$(SHARE)/$$file" '$(ROOT)/share/'"$$file" || exit; \
	done

uninstall:
	rm -f $(foreach file,$(COMMANDS:%=bin/%) $(GENERATED:%=share/%),'$(ROOT)/$(file)')
	rm -rf '$(ROOT)/share/doc/waitall'

# An archive has the layout of a prefix.
dist: share
	@rm -rf $(DIST)
	@set -e; for architecture in $(ARCHITECTURES); do \
		name=waitall-$(VERSION)-linux-$$architecture; \
		GOOS=linux GOARCH=$$architecture $(BUILD) -o $(DIST)/$$name/bin/ ./cmd/...; \
		cp -R $(SHARE) $(DIST)/$$name/share; \
		tar -C $(DIST) --sort=name --owner=0 --group=0 --mode=u+w,go=rX --remove-files -czf $(DIST)/$$name.tar.gz $$name; \
	done
	cd $(DIST) && sha256sum *.tar.gz >SHA256SUMS && cat SHA256SUMS

demo: build
	@rm -rf $(DEMO) && mkdir -p $(DEMO)
	$(call show,Record a simulation on 8 ranks,collect -np 8 -o before.er -- stencil)
	$(call show,Who sent what? MPI_Waitall has the receives that it completed,erprint -metrics i.mpisend:i.mpireceive before.er)
	$(call show,What should change?,erprint -diagnose before.er)
	$(call show,What would that gain?,erprint -assume balance:relax -predict before.er)
	$(call show,Make the change,collect -np 8 -o after.er -- stencil -balanced)
	$(call show,What did it gain? The critical path is the length of the run,erprint diff -metrics i.critpath:i.mpiwait -limit 2 before.er after.er)

show = @printf '\n== %s\n$$ %s\n' '$1' '$2' && cd $(DEMO) && PATH='$(abspath $(BIN)):$(abspath $(BIN))/examples':"$$PATH" $2 2>&1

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
# The end-to-end tests judge clocks, so they have the machine to themselves, after the rest.
test:
	@$(GO) run ./internal/testing/testreport sh -c 'status=0; for group in "$$1" "$$2"; do \
		[ -z "$$group" ] || (shift 2; "$$@" $$group) || status=1; done; exit $$status' sh \
		'$(filter-out %/e2e,$(tested))' '$(filter %/e2e,$(tested))' $(GO) test -json -count=1 -timeout 40m $(TESTFLAGS)

tested = $(shell $(GO) list -e $(PACKAGES))

test-conda: $(OPENMPI5)/bin/mpicc $(MPICH5)/bin/mpicc $(INTEL)/bin/mpirun $(MVAPICH)/bin/mpicc
	@WAITALL_TEST_INTEL=$(abspath $(INTEL)) WAITALL_TEST_MVAPICH=$(abspath $(MVAPICH)) \
		WAITALL_TEST_MPI=$(abspath $(OPENMPI5)):$(abspath $(MPICH5)) $(MAKE) --no-print-directory test PACKAGES=./e2e

test-firefox:
	@WAITALL_TEST_BROWSER=firefox $(MAKE) --no-print-directory test PACKAGES='./internal/output/page ./internal/testing/browsertest'

test-python: $(PYTHONS:%=%/bin/python3)
	@WAITALL_TEST_PYTHON=$$(echo $(abspath $(PYTHONS)) | tr ' ' :) $(MAKE) --no-print-directory test PACKAGES=./e2e TESTFLAGS='-run Python'

test-sanitizers:
	@WAITALL_TEST_SANITIZE=1 $(MAKE) --no-print-directory test PACKAGES=./e2e \
		TESTFLAGS="-run '$$(echo $(SANITIZED_TESTS) | tr ' ' '|')'"

CONDA_CREATE := micromamba create --yes --override-channels --channel conda-forge --prefix

$(CONDA_CACHE)/%5/bin/mpicc:
	$(CONDA_CREATE) $(CONDA_CACHE)/$*5 '$*=5' gfortran

# A final t asks for the free-threaded build.
$(CONDA_CACHE)/python%/bin/python3:
	$(CONDA_CREATE) $(CONDA_CACHE)/python$* python=$(*:t=) $(if $(filter %t,$*),python-freethreading)

$(CONDA_CACHE)/impi/bin/mpirun:
	$(CONDA_CREATE) $(CONDA_CACHE)/impi impi_rt

$(CONDA_CACHE)/mvapich/bin/mpicc:
	$(CONDA_CREATE) $(CONDA_CACHE)/mvapich mvapich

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
	rm -rf $(BIN) $(DIST)
