.PHONY: build test lint

build:
	CGO_ENABLED=0 go build -trimpath -o bin/invcheck ./cmd/invcheck

test:
	go test ./...

# golangci-lint's shared cache hands one checkout the findings of another, under paths that may be gone.
lint:
	go vet ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint-cache" golangci-lint run

# These write to DIST. See docs/install.md.
.PHONY: wheel vsix
DIST ?= dist

wheel: build
	GOOS= GOARCH= go run ./cmd/makewheel -dir "$(DIST)" bin/invcheck

vsix:
	mkdir -p "$(DIST)"
	cp LICENSE cmd/vscode
	npm --prefix cmd/vscode ci --ignore-scripts --no-audit --no-fund
	out=$$(cd "$(DIST)" && pwd) && npm --prefix cmd/vscode run package -- --out "$$out/invcheck.vsix"

# The next four targets need ansible-core 2.20; conformance-live also takes 2.17. See fixtures/live/README.md.
.PHONY: conformance-live differential differential-vars differential-preflight
PYTHON ?= python3
SEED ?= 1
COUNT ?= 1000
PROJECTS ?= 12
COMMANDS ?= 80

conformance-live:
	$(PYTHON) -B fixtures/live/record.py --check fixtures/conformance/*.txtar </dev/null
	$(PYTHON) -B fixtures/live/record_runs.py --check fixtures/runs/*.txtar

differential:
	rm -rf bin/differential
	$(PYTHON) -B fixtures/live/differential.py --seed $(SEED) --count $(COUNT) bin/differential </dev/null
	go test ./pkg/cli -count 1 -run TestConformance -only-newest -cases $(CURDIR)/bin/differential

.PHONY: differential-values
differential-values: build
	$(PYTHON) -B fixtures/live/values.py --seed $(SEED) --count $(PROJECTS) bin/invcheck

differential-vars: build
	$(PYTHON) -B fixtures/live/variables.py --seed $(SEED) --count $(PROJECTS) bin/invcheck

.PHONY: differential-renames
differential-renames: build
	$(PYTHON) -B fixtures/live/renames.py --seed $(SEED) bin/invcheck

.PHONY: differential-affected
differential-affected: build
	$(PYTHON) -B fixtures/live/affected.py --seed $(SEED) --count 4 bin/invcheck

differential-preflight: build
	$(PYTHON) -B fixtures/live/preflight.py --seed $(SEED) --count $(COMMANDS) bin/invcheck

# Reproduces docs/speed.md. It needs Ansible too; KUBESPRAY names a checkout of that project.
.PHONY: bench
bench: build
	$(PYTHON) -B fixtures/live/bench.py $(if $(KUBESPRAY),--kubespray $(KUBESPRAY)) </dev/null
	go test ./pkg/... -run '^$$' -bench .
