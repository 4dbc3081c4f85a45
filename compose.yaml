# Two replicas on PostgreSQL, at ports 8080 and 8081 of this host. Put a proxy with TLS in front of them.
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
#   docker compose up --build --detach
#   docker compose exec replica-1 seedrack block --list

x-replica: &replica
  build: .
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 15s
  environment:
    SEEDRACK_DATABASE: postgres://seedrack@database/seedrack
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    SEEDRACK_GATEWAY: ${SEEDRACK_GATEWAY:-https://hyper.media}
    SEEDRACK_PUBLIC_URL: ${SEEDRACK_PUBLIC_URL:-http://localhost:8080}
    # Set it to the header in which your proxy names the client, or all clients share one rate limit.
    SEEDRACK_CLIENT_IP_HEADER:
  depends_on:
    database:
      condition: service_healthy

services:
  # Each replica has a search index of its own.
  replica-1:
    <<: *replica
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["index-1:/data"]
  replica-2:
    <<: *replica
    ports: ["127.0.0.1:8081:8080"]
    volumes: ["index-2:/data"]
  database:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: seedrack
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    healthcheck:
      # Over TCP, which the server that first sets the database up does not answer.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=seedrack]
      interval: 2s
      retries: 30
    volumes: ["database:/var/lib/postgresql/data"]

volumes:
  database:
  index-1:
  index-2:
