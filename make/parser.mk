.PHONY: accuracy fuzz-parser bench-parser

accuracy: ## Score the parser on the labelled commits in CLONES="DIR..."
	go run ./test/accuracy score test/accuracy/labels.tsv $(CLONES)
	go run ./test/accuracy score test/accuracy/labels-rare.tsv $(CLONES)

fuzz-parser: ## Fuzz the parser for ten minutes
	go test ./pipeline/parser -run '^$$' -fuzz FuzzMessage -fuzztime 10m

bench-parser: ## Time the parser on one core, and check that its time is linear
	go test ./pipeline/parser -run '^$$' -bench . -cpu 1
