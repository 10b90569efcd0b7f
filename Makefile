# Building, running and testing need only Go. Generating and linting also need Node.js 20.11 or later.
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo development)
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
PLATFORMS := linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64

# Tools are installed by version, outside go.mod. templ's is that of its library there.
TOOLS ?= $(CURDIR)/bin/tools
TEMPL_VERSION := $(shell awk '$$1 == "github.com/a-h/templ" { print $$2 }' go.mod)
GOLANGCI_VERSION := v2.16.0
TEMPL := $(TOOLS)/templ-$(TEMPL_VERSION)/templ
GOLANGCI := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
NODE_BIN := node_modules/.bin

# PACKAGES narrows test, lint-go and bench; ENTRIES narrows scripts.
PACKAGES ?= ./...

.PHONY: run build test test-postgres test-targets stored-data soak bench generate kubernetes-profile views scripts format lint lint-go lint-browser lint-generated dist

run:
	go run ./cmd/libretto serve

build:
	$(BUILD) -o bin/libretto ./cmd/libretto

test:
	go test -timeout 30m $(PACKAGES)

# The tests of every package that has SQL, again. Needs bash and PostgreSQL's server programs.
test-postgres:
	internal/store/storetest/server.sh with go test -count 1 -timeout 30m $(DATABASE_PACKAGES)

DATABASE_PACKAGES = $(shell go list -f '{{.ImportPath}} {{.Imports}} {{.TestImports}} {{.XTestImports}}' ./... | awk '/internal\/store/ && !/cmd\// { print $$1 }')

# Needs bash, and once: internal/target/heat/server.sh install (as root) and internal/target/kubernetes/server.sh install.
test-targets:
	internal/target/with-servers.sh go test -count 1 -timeout 30m -parallel 8 -run Real ./internal/target/... ./cmd/libretto/e2e

# Once for each schema that is released. Needs what test-targets does.
stored-data:
	internal/target/with-servers.sh go test -count 1 -run RecordADataSet ./cmd/libretto/e2e -record

# Twelve minutes: a crowd under the race detector, which needs a C compiler, and then the level of memory.
soak:
	GOFLAGS=-race go test -count 1 -v -run Soak ./cmd/libretto/endurance -soak 2m -level=false
	go test -count 1 -v -timeout 20m -run Soak ./cmd/libretto/endurance -soak 10m

bench:
	go test -p 1 -run '^$$' -bench '^BenchmarkBudget' -timeout 30m $(PACKAGES)

generate: views scripts

# The built-in profile comes from a real API server, so "generate" leaves it alone.
KUBERNETES_KINDS := ClusterRole ClusterRoleBinding ConfigMap CronJob DaemonSet Deployment HorizontalPodAutoscaler Ingress Job \
	Namespace NetworkPolicy PersistentVolumeClaim PodDisruptionBudget Role RoleBinding Secret Service ServiceAccount StatefulSet
kubernetes-profile:
	set -e; server=internal/target/kubernetes/server.sh; dir=$$(mktemp -d); trap '$$server stop $$dir; rm -r $$dir' EXIT; \
	$$server install; $$server start $$dir >/dev/null; \
	go run ./cmd/libretto profile --kubeconfig $$dir/kubeconfig --name libretto.kubernetes:1.34 \
		$(addprefix --kind ,$(KUBERNETES_KINDS)) >$$dir/profile.yaml; \
	cat $$dir/profile.yaml >internal/tosca/profiles/kubernetes-1.34.yaml

views: $(TEMPL)
	$(TEMPL) generate -log-level warn

scripts: | static/node_modules
	node static/build.mjs $(ENTRIES)

format: $(TEMPL) | static/node_modules
	gofmt -w cmd web views designer catalog internal
	$(TEMPL) fmt -log-level warn views
	cd static && $(NODE_BIN)/biome check --write

lint: lint-go lint-browser lint-generated

lint-go: $(GOLANGCI)
	$(GOLANGCI) run $(PACKAGES)

lint-browser: | static/node_modules
	cd static && $(NODE_BIN)/tsc && $(NODE_BIN)/biome ci --error-on-warnings

CHECKSUMS = find static/js static/vendor views -type f -exec cksum {} + | sort -k 3
lint-generated:
	@before=$$($(CHECKSUMS)) && $(MAKE) --no-print-directory generate && \
	if [ "$$before" != "$$($(CHECKSUMS))" ]; then \
		echo "Generated files were stale, and have been remade. Commit them:"; git status --short; exit 1; \
	fi

# Needs tar, zip and shasum.
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=libretto_$$platform; folder=dist/$$name; mkdir -p $$folder; \
		export GOOS=$${platform%_*} GOARCH=$${platform#*_}; \
		$(BUILD) -o $$folder/ ./cmd/libretto; \
		cmd/libretto/packaging/licences.sh $$folder/licences; \
		cp -R LICENSE README.md CHANGELOG.md docs $$folder; \
		[ $$GOOS != linux ] || cp cmd/libretto/packaging/libretto.service $$folder; \
		(cd $$folder; if [ $$GOOS = windows ]; then zip -qr ../$$name.zip *; else tar -czf ../$$name.tar.gz *; fi); \
		rm -r $$folder; \
	done
	cd dist && shasum -a 256 libretto_* > checksums.txt

$(TEMPL):
	GOBIN=$(@D) go install github.com/a-h/templ/cmd/templ@$(TEMPL_VERSION)

$(GOLANGCI):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

static/node_modules:
	cd static && npm ci --no-audit --no-fund --ignore-scripts
