-- +goose NO TRANSACTION
-- +goose Up
-- The response to each change that must not be applied twice, kept for a time under its Idempotency-Key.
CREATE TABLE IF NOT EXISTS requests (
    idempotency_key VARBINARY(255) NOT NULL PRIMARY KEY,
    digest          BINARY(32) NOT NULL,
    answer          MEDIUMBLOB NOT NULL,
    answered_at     DATETIME(3) NOT NULL,
    KEY by_answered_at (answered_at)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
