# From the top of a checkout: docker build -f deployments/Dockerfile -t seckill .
FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=unknown
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X seckill/app.version=$VERSION" -o /seckill ./cmd/seckill

# Alpine rather than scratch, for its CA certificates and for the wget of the health check.
FROM alpine:3.23
COPY --from=build /seckill /usr/local/bin/seckill
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
ENV SECKILL_LISTEN=:8080 SECKILL_OPS_LISTEN=:9464
EXPOSE 8080 9464
HEALTHCHECK --interval=5s --timeout=4s --start-period=60s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:9464/readyz"]
ENTRYPOINT ["seckill"]
CMD ["serve"]
