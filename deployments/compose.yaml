# Runs seckill and its three servers on one machine. Put the secrets in .env first: see docs/guides/deploying.md.
name: seckill

x-service: &service
  restart: unless-stopped
  logging: {driver: local} # This driver rotates its logs. The default driver does not.

x-seckill: &seckill
  <<: *service
  build:
    context: ..
    dockerfile: deployments/Dockerfile
    args:
      VERSION: ${VERSION:-unknown}
  env_file:
    - {path: seckill.env, required: false}
  depends_on:
    redis: {condition: service_healthy}
    rabbitmq: {condition: service_healthy}
    mysql: {condition: service_healthy}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s

x-servers: &servers
  SECKILL_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis:6379
  SECKILL_AMQP_URL: amqp://seckill:${RABBITMQ_PASSWORD:?}@rabbitmq:5672/
  SECKILL_MYSQL_DSN: seckill:${MYSQL_PASSWORD:?}@tcp(mysql:3306)/seckill

services:
  api:
    <<: *seckill
    environment:
      <<: *servers
      SECKILL_ROLE: api
      SECKILL_ADMIN_KEY: ${SECKILL_ADMIN_KEY:?}
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9464:9464"]

  worker:
    <<: *seckill
    environment:
      <<: *servers
      SECKILL_ROLE: worker
    ports: ["127.0.0.1:9465:9464"]

  redis:
    <<: *service
    image: redis:8-alpine
    command: [redis-server, /usr/local/etc/redis/redis.conf, --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes:
      - ./servers/redis.conf:/usr/local/etc/redis/redis.conf:ro
      - redis:/data
    healthcheck: {test: redis-cli ping | grep -q PONG, interval: 5s, start_period: 1m}

  rabbitmq:
    <<: *service
    image: rabbitmq:4.2-management-alpine
    # RabbitMQ stores its data under its host name, which would otherwise change with each container.
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: seckill
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?}
    volumes:
      - ./servers/rabbitmq.conf:/etc/rabbitmq/conf.d/50-seckill.conf:ro
      - rabbitmq:/var/lib/rabbitmq
    ports: ["127.0.0.1:15672:15672"]
    # The check avoids rabbitmq-diagnostics. That would run as root, and could create an Erlang cookie
    # that the starting server cannot read.
    healthcheck: {test: nc -z 127.0.0.1 5672, interval: 5s, start_period: 2m}
    stop_grace_period: 1m

  mysql:
    <<: *service
    image: mysql:9
    environment:
      MYSQL_DATABASE: seckill
      MYSQL_USER: seckill
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?}
      MYSQL_ROOT_HOST: localhost
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?}
    volumes:
      - ./servers/mysql.cnf:/etc/mysql/conf.d/seckill.cnf:ro
      - mysql:/var/lib/mysql
    # The check uses TCP, because the temporary server that creates the database does not listen on TCP.
    healthcheck: {test: mysqladmin ping --host 127.0.0.1, interval: 5s, start_period: 3m}
    stop_grace_period: 1m

volumes:
  redis:
  rabbitmq:
  mysql:
