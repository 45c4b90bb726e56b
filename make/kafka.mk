.PHONY: kafka faults soak bench-kafka

SEED ?= 1

kafka: ## Run a throwaway Kafka broker at 127.0.0.1:9092
	go run ./test/rig/kafkarig/serve

faults: ## Run every fault case; needs Linux, unshare and kcat
	go test ./test/faults -count=1 -v -timeout 30m -run TestFaults -all -seed $(SEED)

soak: ## Publish two million events through 100 random faults (SEED=N)
	go test ./test/faults -count=1 -v -timeout 3h -run TestSoak -soak-events 2000000 -soak-faults 100 -seed $(SEED)

bench-kafka: ## Time publish-to-query delay, and a drain beside ClickHouse's Kafka engine
	go test ./test/bench/streaming -run '^$$' -bench . -benchtime 1x -timeout 1h -histories '$(HISTORIES)'
