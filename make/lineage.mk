.PHONY: bench-notes check-lineage

bench-notes: ## Time `notes` beside git-cliff, on a generated history or CLONE=DIR RANGE=FROM..TO
	go test ./test/lineage -run '^$$' -bench Notes -benchtime 5x -clone '$(abspath $(CLONE))' -range '$(RANGE)'

check-lineage: ## Compare first_tag, merge_releases and notes with git, on a generated history or CLONE=DIR
	go test ./test/lineage -v -count 1 -timeout 1h -run AgreesWithGit -changes 200 -ranges 20 -clone '$(abspath $(CLONE))'
