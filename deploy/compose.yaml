# tabwire over HTTP, with its browsers on a Selenium Grid. See docs/webdriver.md.
#   TABWIRE_HTTP_TOKEN=$(openssl rand -hex 16) docker compose -f deploy/compose.yaml up --scale chrome=4
services:
  tabwire:
    build:
      context: ..
      dockerfile_inline: |
        FROM rust:1-bookworm AS build
        COPY Cargo.toml Cargo.lock /src/
        COPY README.md /src/
        COPY benches /src/benches
        COPY crates /src/crates
        COPY fuzz /src/fuzz
        COPY xtask /src/xtask
        RUN cargo install --locked --path /src/crates/cli --root /usr/local
        FROM debian:bookworm-slim
        COPY --from=build /etc/ssl/certs /etc/ssl/certs
        COPY --from=build /usr/local/bin/tabwire /usr/local/bin/
        RUN useradd --create-home tabwire
        USER tabwire
        WORKDIR /home/tabwire
    command: [tabwire, mcp, --http, "0.0.0.0:8765"]
    environment:
      TABWIRE_HTTP_TOKEN: ${TABWIRE_HTTP_TOKEN:?set a token of 16 characters or more}
      TABWIRE_BACKEND: webdriver
      TABWIRE_WEBDRIVER_URL: http://hub:4444
      TABWIRE_WEBDRIVER_CAPABILITIES: '{"browserName": "chrome"}'
    ports: ["127.0.0.1:8765:8765"]
    # Time to delete its sessions.
    stop_grace_period: 40s
    depends_on: [hub]

  # It has no login, so its port is not published.
  hub:
    image: selenium/hub:4

  chrome:
    image: selenium/node-chromium:4
    shm_size: 2gb
    environment:
      SE_EVENT_BUS_HOST: hub
      SE_NODE_GRID_URL: http://hub:4444
    depends_on: [hub]
