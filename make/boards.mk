.PHONY: dashboards

dashboards: ## Write the Grafana dashboards from the panels in boards/
	go run ./boards/grafana/generate deploy/grafana/dashboards
