# PostgreSQL, Redis and the relay, for development: docker compose -f config/compose.yaml up --build
# The password is public and Redis has none, so every port is published on loopback alone.
name: unstale

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: shop
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=shop]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

  relay:
    build: ..
    image: unstale:0.1.0
    environment:
      UNSTALE_DATABASE_URL: postgres://shop:shop@postgres/shop
      UNSTALE_REDIS_URL: redis://redis
    ports: ["127.0.0.1:${RELAY_PORT:-8080}:8080"]
    # The relay would wait for them by itself; this only keeps an outage out of its first lines.
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    mem_limit: 512m
    read_only: true
    restart: unless-stopped
    stop_grace_period: 15s
