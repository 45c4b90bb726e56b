.PHONY: dashboards bench-boards

dashboards: ## Write the Grafana dashboards from the panels in boards/
	go run ./boards/grafana/generate deploy/grafana/dashboards

bench-boards: ## Time every panel and the snapshot's refresh on ten million changes, FOLDED=1000000 of them loaded
	go run ./test/bench/boards -folded $(or $(FOLDED),1000000)
