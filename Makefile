GOLANGCI_LINT = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.DEFAULT_GOAL := help
.PHONY: help build demo test lint docs

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/mergehouse
	go build -o bin/mergehouse ./cmd/mergehouse

# REPO reaches the script through the environment, so any path or URL is safe.
demo: export REPO := $(value REPO)
demo: build ## Load a sample history, or REPO=path-or-URL, and show some answers
	@test/sample/demo

test: ## Run the tests, on a real ClickHouse and Kafka that they start
	go test -timeout 20m ./...

lint: ## Run gofmt, go vet and golangci-lint
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags deploy ./...
	go run $(GOLANGCI_LINT) run

docs: ## Write docs/tables.md and docs/records.proto from the declarations in schemas/
	go test ./schemas -run TestTablesPage -update
	go test ./schemas/protobuf -run TestSchemaFile -update

include $(wildcard make/*.mk)
