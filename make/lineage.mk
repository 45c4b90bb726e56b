.PHONY: check-lineage

check-lineage: ## Compare first_tag, merge_releases and notes with git, on a generated history or CLONE=DIR
	go test ./test/lineage -v -count 1 -timeout 1h -run AgreesWithGit -changes 200 -ranges 20 -clone '$(abspath $(CLONE))'
