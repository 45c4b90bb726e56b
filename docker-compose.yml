# The whole pipeline on one host. `make up` writes the passwords to .env and starts it.
# See docs/deploy.md.
name: mergehouse

x-worker: &worker
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  stop_grace_period: 20s
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9100/readyz"]
    interval: 5s
    timeout: 3s
    start_period: 1m

x-worker-settings: &settings
  MERGEHOUSE_CONFIG: /etc/mergehouse/config.yml
  MERGEHOUSE_KAFKA: kafka:19092
  MERGEHOUSE_METRICS_LISTEN: :9100

x-config: &config
  type: bind
  source: ${MERGEHOUSE_CONFIG:-./deploy/demo.yml}
  target: /etc/mergehouse/config.yml
  read_only: true
  bind: {create_host_path: false}

services:
  follow:
    <<: *worker
    command: [follow, --data, /var/lib/mergehouse]
    environment:
      <<: *settings
      GITHUB_TOKEN: ${GITHUB_TOKEN:-}
    volumes: [*config, "clones:/var/lib/mergehouse"]
    depends_on:
      kafka: {condition: service_healthy}

  parse:
    <<: *worker
    command: [parse]
    environment: *settings
    volumes: [*config]
    depends_on:
      kafka: {condition: service_healthy}

  sink:
    <<: *worker
    command: [sink]
    environment:
      <<: *settings
      MERGEHOUSE_CLICKHOUSE: clickhouse://mergehouse:${CLICKHOUSE_PASSWORD:?run make .env}@clickhouse:9000/mergehouse
    volumes: [*config]
    depends_on:
      kafka: {condition: service_healthy}
      clickhouse: {condition: service_healthy}

  kafka:
    image: apache/kafka:4.3.1
    restart: unless-stopped
    stop_grace_period: 1m
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: WORKERS://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: WORKERS://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: WORKERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: WORKERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # A lone broker has no replica to outlive a power cut, so it must write to
      # disk before it acknowledges.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 15s
      timeout: 15s
      start_period: 2m

  clickhouse:
    image: clickhouse/clickhouse-server:26.8.34.13
    restart: unless-stopped
    stop_grace_period: 1m
    ports: ["127.0.0.1:8123:8123", "127.0.0.1:9000:9000"]
    ulimits:
      nofile: 262144
    environment:
      # The image makes this user in place of "default".
      CLICKHOUSE_USER: mergehouse
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?run make .env}
      CLICKHOUSE_READONLY_PASSWORD: ${CLICKHOUSE_READONLY_PASSWORD:?run make .env}
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./deploy/clickhouse/readonly.xml:/etc/clickhouse-server/users.d/readonly.xml:ro
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8123/ping"]
      interval: 5s
      timeout: 3s
      start_period: 2m

  prometheus:
    image: prom/prometheus:v3.14.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - prometheus:/prometheus
      - ./deploy/prometheus:/etc/prometheus:ro
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 5s
      timeout: 3s
      start_period: 1m

  grafana:
    image: grafana/grafana:13.2.4
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:?run make .env}
      # SYNC, so that the plugin is there before its data source is provisioned.
      GF_PLUGINS_PREINSTALL_SYNC: grafana-clickhouse-datasource@4.20.0
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/overview.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      CLICKHOUSE_READONLY_PASSWORD: ${CLICKHOUSE_READONLY_PASSWORD:?run make .env}
    volumes:
      - grafana:/var/lib/grafana
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on:
      # The sink creates the tables.
      sink: {condition: service_healthy}
      prometheus: {condition: service_healthy}
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:3000/api/health"]
      interval: 5s
      timeout: 3s
      start_period: 5m

volumes:
  clickhouse:
  clones:
  grafana:
  kafka:
  prometheus:
