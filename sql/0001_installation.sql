-- +goose NO TRANSACTION
-- +goose Up
-- One row. Its id marks this database's keys in Redis and its messages in RabbitMQ.
CREATE TABLE IF NOT EXISTS installation (
    only_row TINYINT NOT NULL PRIMARY KEY,
    id       VARCHAR(16) NOT NULL
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
