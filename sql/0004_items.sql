-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS items (
    sale_id  MEDIUMINT UNSIGNED NOT NULL,
    sku      VARBINARY(64) NOT NULL,
    position SMALLINT NOT NULL,
    name     VARCHAR(200) NOT NULL,
    price    BIGINT NOT NULL,
    stock    BIGINT NOT NULL,
    -- Units that are live or written off.
    used     BIGINT NOT NULL DEFAULT 0,
    -- The parts of those that are paid, and written off.
    sold     BIGINT NOT NULL DEFAULT 0,
    lost     BIGINT NOT NULL DEFAULT 0,
    -- Orders ever stored or revived, and ever closed. While both stand still, nothing has moved.
    recorded BIGINT NOT NULL DEFAULT 0,
    closed   BIGINT NOT NULL DEFAULT 0,
    -- Entries in line for it.
    waiting  BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (sale_id, sku),
    CONSTRAINT never_oversold CHECK (used BETWEEN 0 AND stock)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
