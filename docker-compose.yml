# Web, worker, PostgreSQL and Redis. Every variable in .env reaches the site: see docs/deployment.md.

x-cafa: &cafa
  build: .
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    CAFA_DATABASE_URL: postgres://cafa:${CAFA_DATABASE_PASSWORD:?put a random password of letters and digits in .env}@postgres:5432/cafa
    CAFA_BROKER_URL: redis://redis:6379/0
  volumes:
    - data:/data
  logging: # bounded, so that logs cannot fill the disk; Podman has this driver too
    driver: json-file
    options:
      max-size: 100m

x-worker: &worker
  <<: *cafa
  depends_on:
    web: # which migrates the database
      condition: service_healthy
  healthcheck:
    test: ["CMD", "cafa", "worker", "--check"]
    interval: 30s
    timeout: 20s

services:
  web:
    <<: *cafa
    command: ["cafa", "serve", "--no-worker", "--host", "0.0.0.0"]
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    healthcheck:
      # Without a space, at which Podman would split it.
      test: ["CMD", "python", "-c", "__import__('urllib.request').request.urlopen('http://localhost:8000/health/')"]
      interval: 5s
      retries: 24

  worker:
    <<: *worker
    command: ["cafa", "worker"]

  gpu-worker:
    <<: *worker
    command: ["cafa", "worker", "--queue", "training", "--gpu"]
    profiles: ["gpu"]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: ["gpu"]

  postgres:
    image: postgres:15
    command: ["postgres", "-c", "max_connections=300"]
    restart: unless-stopped
    environment:
      POSTGRES_USER: cafa
      POSTGRES_PASSWORD: ${CAFA_DATABASE_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "localhost", "--username", "cafa"]
      interval: 5s
      retries: 12

  redis: # holds nothing that must survive, so it has no volume
    image: redis:7
    command: ["redis-server", "--save", ""]
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s

volumes:
  data:
  postgres:
