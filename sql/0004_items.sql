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
    -- Of the used units, sold counts those that are paid, and lost counts those that are written off.
    sold     BIGINT NOT NULL DEFAULT 0,
    lost     BIGINT NOT NULL DEFAULT 0,
    -- How many orders were ever stored or revived, and ever closed. If neither changes, no units have moved.
    recorded BIGINT NOT NULL DEFAULT 0,
    closed   BIGINT NOT NULL DEFAULT 0,
    -- How many entries wait in line for the item.
    waiting  BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (sale_id, sku),
    CONSTRAINT never_oversold CHECK (used BETWEEN 0 AND stock)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
