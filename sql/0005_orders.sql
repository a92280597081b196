-- +goose NO TRANSACTION
-- +goose Up
-- One row per order, never deleted. Ids are bytes, because every collation treats some different texts as equal.
CREATE TABLE IF NOT EXISTS orders (
    sale_id        MEDIUMINT UNSIGNED NOT NULL,
    id             BINARY(30) NOT NULL,
    shopper_id     VARBINARY(128) NOT NULL,
    shopper_source VARBINARY(16) NOT NULL,
    sku            VARBINARY(64) NOT NULL,
    quantity       INT NOT NULL,
    amount         BIGINT NOT NULL,
    currency       VARBINARY(3) NOT NULL,
    metadata       VARCHAR(2048) NOT NULL,
    created_at     DATETIME(3) NOT NULL,
    expires_at     DATETIME(3) NOT NULL,
    offered        BOOL NOT NULL DEFAULT FALSE,
    epoch          BIGINT NOT NULL,
    status         ENUM('unpaid', 'paid', 'cancelled', 'expired', 'rejected', 'refunded') NOT NULL,
    version        INT NOT NULL DEFAULT 1,
    generation     INT NOT NULL DEFAULT 1,
    grace_seconds  INT NOT NULL DEFAULT 0,
    written_off    BOOL NOT NULL DEFAULT FALSE,
    -- NULL once the order is closed. A unique key allows many NULLs, so one_live_order limits only live orders.
    live           BOOL AS (IF(status IN ('unpaid', 'paid'), TRUE, NULL)) STORED,
    due_at         DATETIME(3) AS (IF(status = 'unpaid', expires_at + INTERVAL grace_seconds SECOND, NULL)) STORED,
    PRIMARY KEY (sale_id, id),
    UNIQUE KEY one_live_order (shopper_id, shopper_source, sale_id, live),
    KEY by_due_at (sale_id, due_at)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
