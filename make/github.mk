.PHONY: bench-archive test-github-full

bench-archive: ## Time loading GH Archive hours: generated ones, or those in HOURS=DIR
	go run ./test/bench/archive -dir '$(HOURS)'

test-github-full: ## Load 100,000 pull requests from the fake GitHub, with and without faults
	go test ./test/github -v -timeout 30m -run TestALoad -pulls 100000
