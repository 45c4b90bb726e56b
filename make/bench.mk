.PHONY: bench bench-loading

# One after another, even under make -j: each needs the machine to itself.
bench: ## Run every benchmark, on generated data or on the clones in HISTORIES='DIR/*'
	for target in bench-loading bench-kafka bench-boards bench-notes bench-archive; do $(MAKE) $$target || exit; done

bench-loading: ## Time backfill, reruns, the parser and disk beside plain SQL, then each command
	go test ./test/bench/loading -run '^$$' -bench . -benchtime 1x -timeout 1h -histories '$(HISTORIES)'
