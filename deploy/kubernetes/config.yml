# The --config file of all three workers.
kafka: [kafka:9092]
sources:
  - /usr/share/mergehouse/demo.jsonl
