-- +goose NO TRANSACTION
-- +goose Up
-- The windows for which RabbitMQ may have a delay queue, since AMQP cannot list queues.
CREATE TABLE IF NOT EXISTS delays (
    seconds INT NOT NULL PRIMARY KEY
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
