-- +goose NO TRANSACTION
-- +goose Up
-- Shoppers who are, or once were, blocked from every sale.
CREATE TABLE IF NOT EXISTS blocks (
    shopper_id     VARBINARY(128) NOT NULL,
    shopper_source VARBINARY(16) NOT NULL,
    blocked        BOOL NOT NULL,
    reason         VARCHAR(500) NOT NULL,
    changed_at     DATETIME(3) NOT NULL,
    -- Rises with each change, under the lock of the installation's row. Processes use it to read only the changes.
    version        BIGINT NOT NULL,
    PRIMARY KEY (shopper_id, shopper_source),
    UNIQUE KEY by_version (version)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
