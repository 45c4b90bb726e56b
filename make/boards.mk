.PHONY: dashboards bench-boards

dashboards: ## Write the Grafana dashboards from the panels in boards/
	go run ./boards/grafana/generate deploy/grafana/dashboards

bench-boards: ## Time every panel and the snapshot's refresh on CHANGES=1000000 generated changes
	go run ./test/bench/boards -changes $(or $(CHANGES),1000000)
