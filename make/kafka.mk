.PHONY: kafka

kafka: ## Run a throwaway Kafka broker at 127.0.0.1:9092
	go run ./test/rig/kafkarig/serve
