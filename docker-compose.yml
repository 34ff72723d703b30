# qrelsmith, scaled out on one machine. See docs/containers.md.
name: qrelsmith

x-environment: &environment
  DATABASE_URL: postgresql://qrelsmith:${POSTGRES_PASSWORD:?see docs/containers.md}@postgres:5432/qrelsmith
  REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/containers.md}@redis:6379/0
  QRELSMITH_DATA: /data
  QRELSMITH_PULSE_DIR: /tmp/pulse
  QRELSMITH_LOG_FORMAT: ${QRELSMITH_LOG_FORMAT:-json}
  QRELSMITH_METRICS_TOKEN: ${QRELSMITH_METRICS_TOKEN:-}
  QRELSMITH_URL: ${QRELSMITH_URL:-}
  QRELSMITH_ALLOWED_HOSTS: ${QRELSMITH_ALLOWED_HOSTS:-127.0.0.1,localhost,web}
  QRELSMITH_PROXIES: ${QRELSMITH_PROXIES:-}
  QRELSMITH_SECRET_KEY: ${QRELSMITH_SECRET_KEY:-}
  QRELSMITH_STORAGE: ${QRELSMITH_STORAGE:-}
  QRELSMITH_RATE_LIMIT: ${QRELSMITH_RATE_LIMIT:-}
  QRELSMITH_OIDC_ISSUER: ${QRELSMITH_OIDC_ISSUER:-}
  QRELSMITH_OIDC_CLIENT_ID: ${QRELSMITH_OIDC_CLIENT_ID:-}
  QRELSMITH_OIDC_CLIENT_SECRET: ${QRELSMITH_OIDC_CLIENT_SECRET:-}
  QRELSMITH_OIDC_NAME: ${QRELSMITH_OIDC_NAME:-}
  QRELSMITH_OIDC_ADMIT: ${QRELSMITH_OIDC_ADMIT:-}
  QRELSMITH_EMAIL_URL: ${QRELSMITH_EMAIL_URL:-}
  QRELSMITH_EMAIL_FROM: ${QRELSMITH_EMAIL_FROM:-}

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # It rotates, so a line for each request cannot fill the disk.

x-qrelsmith: &qrelsmith
  <<: *service
  build: .
  init: true
  environment: *environment
  volumes: [data:/data]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s

x-checks: &checks
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 1m

services:
  web:
    <<: *qrelsmith
    # Like every command, it migrates the database first.
    command: [qrelsmith, serve, --host, 0.0.0.0, --port, "8000", --processes, "${WEB_PROCESSES:-2}"]
    ports: ["127.0.0.1:${WEB_PORT:-8000}:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *checks
      start_period: 10m # For a long migration.
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200

  worker:
    <<: *qrelsmith
    command: [qrelsmith, worker]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test:
        - CMD-SHELL
        - for lane in changes consensus figures calls watch; do find "$$QRELSMITH_PULSE_DIR/$$lane" -newermt '30 seconds ago' | grep -q . || exit 1; done

  beat:
    <<: *qrelsmith
    command: [qrelsmith, beat]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test:
        - CMD-SHELL
        - find "$$QRELSMITH_PULSE_DIR/beat" -newermt '30 seconds ago' | grep -q .

  postgres:
    <<: *service
    image: postgres:15
    environment:
      POSTGRES_USER: qrelsmith
      POSTGRES_DB: qrelsmith
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/containers.md}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C.UTF-8
    shm_size: 256mb
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      <<: *checks
      # Over TCP, since the server that first sets the database up listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, qrelsmith]

  redis:
    <<: *service
    image: redis:7
    # It only wakes workers, and the job table is the record, so it saves nothing.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?see docs/containers.md}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/containers.md}
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]

volumes:
  data:
  postgres:
