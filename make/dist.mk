.PHONY: dist cross

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unreleased)
DIST_BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
DIST_NAME = mergehouse-$(VERSION)-$(shell go env GOHOSTOS)-$(shell go env GOHOSTARCH)
CROSS_PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64

# The library is the pinned release, never one that CHDB_LIB_PATH names. It has the same licence as ClickHouse's Go client.
dist: ## Build a release archive for this platform, with the engine inside
	rm -rf dist/$(DIST_NAME)
	$(DIST_BUILD) -o dist/$(DIST_NAME)/mergehouse ./cmd/mergehouse
	library=$$(CHDB_LIB_PATH= go run ./sinks/clickhouse/engine/obtain) && ln -s "$$library" dist/$(DIST_NAME)/libchdb.so
	install -m 644 "$$(go list -m -f '{{.Dir}}' github.com/ClickHouse/clickhouse-go/v2)/LICENSE" dist/$(DIST_NAME)/LICENSE.clickhouse
	cp -R docs $(wildcard README.md LICENSE) dist/$(DIST_NAME)
	tar -C dist -czhf dist/$(DIST_NAME).tar.gz $(DIST_NAME)
	rm -rf dist/$(DIST_NAME)
	@echo dist/$(DIST_NAME).tar.gz

cross: $(CROSS_PLATFORMS:%=cross-%) ## Build the program alone for Linux, macOS and Windows

cross-%:
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) $(DIST_BUILD) -o dist/$*/ ./cmd/mergehouse
