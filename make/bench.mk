.PHONY: bench bench-loading

# One after another, even under make -j: each needs the machine to itself.
bench: ## Run every benchmark, on generated data or on the clones in HISTORIES='DIR/*'
	for target in bench-loading bench-kafka bench-archive; do $(MAKE) $$target || exit; done

bench-loading: bin/peers/bin/git-cliff ## Time loads, queries and notes beside their peers, and at scale; BENCH=Queries picks one
	PATH="$(CURDIR)/bin/peers/bin:$$PATH" go test ./test/bench/loading -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 1h -histories '$(HISTORIES)'

bin/peers/bin/git-cliff:
	python3 -m venv bin/peers
	bin/peers/bin/pip install --quiet git-cliff==2.14.2 perceval==1.6.1
