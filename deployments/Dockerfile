# Build from the root of the checkout: docker build -f deployments/Dockerfile -t seckill .
FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=unknown
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X seckill/app.version=$VERSION" -o /seckill ./cmd/seckill

# The image is Alpine rather than scratch, because it needs CA certificates, and wget for the health check.
FROM alpine:3.23
COPY --from=build /seckill /usr/local/bin/seckill
# The user is numeric, so that Kubernetes can verify that it is not root.
USER 65532:65532
ENV SECKILL_LISTEN=:8080 SECKILL_OPS_LISTEN=:9464
EXPOSE 8080 9464
HEALTHCHECK --interval=5s --timeout=4s --start-period=60s \
  CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:9464/readyz"]
ENTRYPOINT ["seckill"]
CMD ["serve"]
