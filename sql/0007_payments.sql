-- +goose NO TRANSACTION
-- +goose Up
-- Each payment that was reported and verified, whether or not its order_id names an order.
CREATE TABLE IF NOT EXISTS payments (
    number         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    provider       VARBINARY(16) NOT NULL,
    id             VARBINARY(255) NOT NULL,
    order_id       VARBINARY(255) NOT NULL,
    received_at    DATETIME(3) NOT NULL,
    -- The order belongs to a test sale, so no money moved.
    test           BOOL NOT NULL,
    amount         BIGINT NOT NULL,
    currency       VARBINARY(16) NOT NULL,
    refunded       BIGINT NOT NULL,
    status         ENUM('applied', 'refund_due', 'refunded', 'unmatched', 'pending') NOT NULL,
    -- The shipping details as JSON, or empty.
    shipping       MEDIUMBLOB NOT NULL,
    -- A refund has been reported, but the payment itself has not.
    provisional    BOOL NOT NULL,
    refund_news_at DATETIME(3),
    failed_refund  VARBINARY(255) NOT NULL,
    -- When its provider is next asked to pay it back, or NULL; and why the last try failed.
    refund_at      DATETIME(3),
    refund_tries   INT NOT NULL DEFAULT 0,
    problem        VARCHAR(500) NOT NULL DEFAULT '',
    UNIQUE KEY by_id (id, provider),
    KEY by_order (order_id),
    KEY by_status (status, received_at),
    KEY by_received_at (received_at),
    KEY by_refund_at (refund_at)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
