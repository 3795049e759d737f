# A team's server. docs/deployment.md says how to make the secrets that it needs.
name: recollect

x-database: &database
  RECOLLECT_DATABASE_URL: postgresql://recollect_service:${SERVICE_PASSWORD:?see docs/deployment.md}@postgres:5432/recollect

x-stores: &stores
  <<: *database
  RECOLLECT_NEO4J_URL: bolt://neo4j:${NEO4J_PASSWORD:?see docs/deployment.md}@neo4j:7687
  RECOLLECT_JOURNAL_DIR: /journal
  RECOLLECT_METRICS_KEY: ${RECOLLECT_METRICS_KEY:-}
  RECOLLECT_PROVIDER_URL: ${RECOLLECT_PROVIDER_URL:-}
  RECOLLECT_PROVIDER_KEY: ${RECOLLECT_PROVIDER_KEY:-}
  RECOLLECT_PROVIDER_MODEL: ${RECOLLECT_PROVIDER_MODEL:-}
  RECOLLECT_PROVIDER_DIMENSIONS: ${RECOLLECT_PROVIDER_DIMENSIONS:-}
  RECOLLECT_PROVIDER_CONCURRENCY: ${RECOLLECT_PROVIDER_CONCURRENCY:-}
  RECOLLECT_QUERY_PREFIX: ${RECOLLECT_QUERY_PREFIX:-}
  RECOLLECT_PASSAGE_PREFIX: ${RECOLLECT_PASSAGE_PREFIX:-}
  RECOLLECT_CHAT_MODEL: ${RECOLLECT_CHAT_MODEL:-}
  RECOLLECT_CHAT_URL: ${RECOLLECT_CHAT_URL:-}
  RECOLLECT_CHAT_KEY: ${RECOLLECT_CHAT_KEY:-}
  RECOLLECT_CHAT_MAX_TOKENS: ${RECOLLECT_CHAT_MAX_TOKENS:-}
  RECOLLECT_CHAT_SECONDS: ${RECOLLECT_CHAT_SECONDS:-}

x-image: &image
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [stores]
  volumes: ["journal:/journal"]

x-process: &process
  <<: *image
  restart: unless-stopped
  stop_grace_period: 40s
  # The second is the way out to a provider.
  networks: [stores, default]
  depends_on:
    migrate: {condition: service_completed_successfully}
    # Recall goes on without the graph, so a start does not wait for it.
    neo4j: {condition: service_started}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:7411/readyz')"]
    interval: 10s
    timeout: 10s
    start_period: 60s

services:
  postgres:
    image: pgvector/pgvector:0.8.4-pg18
    restart: unless-stopped
    # The last two keep stored text out of the log.
    command:
      - postgres
      - --shared_buffers=1GB
      - --max_connections=200
      - --autovacuum_naptime=5s
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    shm_size: 1gb
    environment:
      POSTGRES_DB: recollect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deployment.md}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    volumes: ["postgres:/var/lib/postgresql"]
    networks: [stores]
    healthcheck:
      # Over TCP, since the first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres, --dbname=recollect]
      interval: 5s
      start_period: 60s

  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?see docs/deployment.md}
      NEO4J_server_http_enabled: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_server_memory_heap_max__size: 1g
      NEO4J_server_memory_pagecache_size: 512m
    volumes: ["neo4j:/data"]
    networks: [stores]
    healthcheck:
      test: [CMD-SHELL, 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell "RETURN 1"']
      interval: 30s
      timeout: 20s
      start_period: 120s

  # It also runs backups and restores.
  migrate:
    <<: *image
    command: [migrate]
    environment:
      <<: *database
      RECOLLECT_JOURNAL_DIR: /journal
      RECOLLECT_MIGRATION_URL: postgresql://postgres:${POSTGRES_PASSWORD:?see docs/deployment.md}@postgres:5432/recollect
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *process
    command: [serve, --host, 0.0.0.0, --port, "7411", --no-worker]
    environment:
      <<: *stores
      RECOLLECT_OWNER_KEY: ${RECOLLECT_OWNER_KEY:?see docs/deployment.md}
      RECOLLECT_CONSOLE_URL: ${RECOLLECT_CONSOLE_URL:-}
    # On loopback, for a proxy that adds TLS.
    ports: ["127.0.0.1:7411:7411"]

  worker:
    <<: *process
    command: [worker, --host, 0.0.0.0, --port, "7411"]
    environment: *stores

networks:
  stores: {internal: true}

volumes:
  postgres:
  neo4j:
  journal:
