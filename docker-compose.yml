# Cluster mode on one host. docs/deploying.md says how to write .env and .dutyroom/config.toml.
name: dutyroom

x-dutyroom: &dutyroom
  build: .
  restart: unless-stopped
  # Also passes on the variables that your config names, such as a model's key.
  env_file: .env
  environment:
    DUTYROOM_DATABASE_URL: postgres://dutyroom:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/dutyroom
    DUTYROOM_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
    DUTYROOM_AUDIT_KEY: ${DUTYROOM_AUDIT_KEY:?set it in .env}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s

services:
  gateway:
    <<: *dutyroom
    command: [serve, --role, gateway]
    ports: ["127.0.0.1:8787:8787"]
    volumes: ["./.dutyroom:/etc/dutyroom/.dutyroom:ro", "gateway:/var/lib/dutyroom"]

  worker:
    <<: *dutyroom
    command: [serve, --role, worker]
    volumes: ["./.dutyroom:/etc/dutyroom/.dutyroom:ro"]
    deploy: { replicas: 2 }

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: dutyroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dutyroom]
      interval: 5s
      retries: 12

  # It only carries wake-ups, so it keeps nothing on disk.
  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 12

volumes:
  gateway:
  postgres:
