# From the project's root: docker build -f deploy/Dockerfile -t mergehouse .
FROM golang:1.26.8-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/mergehouse ./cmd/mergehouse
RUN go run ./test/sample/cmd/sample -changes 6000 -repos 3 -weeks 104 -pulls -files > /out/demo.jsonl

# The program links to glibc even without cgo, to be able to load the embedded engine.
FROM debian:13.6-slim
# wget is for health checks. tini reaps what a cancelled git leaves behind.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git openssh-client tini wget \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 mergehouse \
    && useradd --uid 10001 --gid 10001 --create-home --home-dir /var/lib/mergehouse mergehouse
COPY --from=build /out/mergehouse /usr/local/bin/mergehouse
COPY --from=build /out/demo.jsonl /usr/share/mergehouse/demo.jsonl
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENTRYPOINT ["tini", "--", "mergehouse"]
