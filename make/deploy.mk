.PHONY: up down test-deploy

up: .env ## Start Kafka, ClickHouse, the workers, Prometheus and Grafana in Docker
	docker compose up --build --detach --wait
	@echo 'Grafana is at http://127.0.0.1:3000. Log in as admin, with GRAFANA_ADMIN_PASSWORD from .env.'

down: ## Stop what `make up` started, and keep its data
	docker compose down

# Hexadecimal passwords need no escaping in a DSN.
.env:
	umask 077 && for name in CLICKHOUSE_PASSWORD CLICKHOUSE_READONLY_PASSWORD GRAFANA_ADMIN_PASSWORD; do \
		echo "$$name=$$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"; \
	done > $@

test-deploy: ## Test the deployment files; needs docker-compose, kustomize, prometheus and promtool
	go test -count=1 -tags deploy -run '^TestDeploy' ./test/deploy
