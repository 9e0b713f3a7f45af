# Build it in a folder that holds the release archive for the machine's processor:
#   docker build -t tabwire .
#   docker run -i --rm --init tabwire
FROM debian:bookworm-slim AS unpacked
ADD tabwire-@VERSION@-*-linux-gnu.tar.gz /archives/
RUN cp "/archives/tabwire-@VERSION@-$(uname -m)-unknown-linux-gnu/tabwire" /tabwire

FROM debian:bookworm-slim
LABEL io.modelcontextprotocol.server.name="@SERVER_NAME@"
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home agent \
    && install -d -o agent /work
COPY --from=unpacked /tabwire /usr/local/bin/tabwire
USER agent
WORKDIR /work
# Docker's default system call filter forbids Chromium's sandbox, so the container is the only one.
ENV TABWIRE_BROWSER_ARGS=--no-sandbox
ENTRYPOINT ["tabwire"]
CMD ["mcp"]
