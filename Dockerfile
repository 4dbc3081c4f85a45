FROM rust:1.100-trixie AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo install --locked --path . --root /installed

FROM debian:trixie-slim
# Certificates for https gateways, and curl for the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home seedrack \
    && install --directory --owner seedrack --group seedrack /data
COPY --from=build /installed/bin/seedrack /usr/local/bin/seedrack
USER 10001:10001
WORKDIR /data
VOLUME /data
ENV HF_HOME=/data/huggingface SEEDRACK_DATA=/data SEEDRACK_LISTEN=0.0.0.0:8080 SEEDRACK_PUBLIC_URL=http://localhost:8080
EXPOSE 8080
HEALTHCHECK --start-period=1m CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["seedrack"]
CMD ["serve"]
