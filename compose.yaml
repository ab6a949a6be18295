# Replicas behind nginx, with PostgreSQL and a shared data folder, at http://localhost:8050/fitting/.
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
#   docker compose up --detach
#   docker compose logs fittingroom        # shows the host's link
#
# For other machines to join, set FITTINGROOM_PUBLIC_URL in .env to the address that they will use.
services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: fittingroom
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?Choose a database password, in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fittingroom]
      interval: 5s
      retries: 24

  fittingroom:
    build: .
    restart: unless-stopped
    init: true
    deploy:
      replicas: 2
    depends_on:
      database:
        condition: service_healthy
    environment:
      FITTINGROOM_DATABASE_URL: postgresql://fittingroom@database/fittingroom
      PGPASSWORD: *password
      FITTINGROOM_PUBLIC_URL: ${FITTINGROOM_PUBLIC_URL:-http://localhost:8050}
      FITTINGROOM_URL_PREFIX: /fitting
      FITTINGROOM_PROXIES: "1"
    volumes:
      # Across machines, this is a network share.
      - data:/data

  proxy:
    image: nginx:stable-alpine
    restart: unless-stopped
    depends_on:
      fittingroom:
        condition: service_healthy
        restart: true # nginx looks the replicas up when it starts.
    ports:
      - "8050:8080"
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro

volumes:
  database:
  data:
