-- +goose NO TRANSACTION
-- +goose Up
-- One row each time that a shopper joins a line, never deleted. A row changes its status once, when it closes.
CREATE TABLE IF NOT EXISTS entries (
    sale_id        MEDIUMINT UNSIGNED NOT NULL,
    number         INT NOT NULL,
    ticket         BINARY(16) NOT NULL,
    shopper_id     VARBINARY(128) NOT NULL,
    shopper_source VARBINARY(16) NOT NULL,
    sku            VARBINARY(64) NOT NULL,
    quantity       INT NOT NULL,
    metadata       VARCHAR(2048) NOT NULL,
    -- The names of the claims that were true in the token, each between newlines.
    claims         BLOB NOT NULL,
    joined_at      DATETIME(3) NOT NULL,
    status         ENUM('waiting', 'ordered', 'left', 'barred') NOT NULL,
    order_id       VARBINARY(30) NOT NULL DEFAULT '',
    -- The sale's line_version when the entry was added or closed. Processes use it to read only the changes.
    version        BIGINT NOT NULL,
    waiting        BOOL AS (IF(status = 'waiting', TRUE, NULL)) STORED,
    PRIMARY KEY (sale_id, number),
    UNIQUE KEY one_place (shopper_id, shopper_source, sale_id, waiting),
    KEY by_version (sale_id, version)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
