-- +goose NO TRANSACTION
-- +goose Up
-- Each authentic payment, whether or not its order_id names an order.
CREATE TABLE IF NOT EXISTS payments (
    number      BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    provider    VARBINARY(16) NOT NULL,
    id          VARBINARY(255) NOT NULL,
    order_id    VARBINARY(255) NOT NULL,
    amount      BIGINT NOT NULL,
    currency    VARBINARY(16) NOT NULL,
    refunded    BIGINT NOT NULL,
    status      ENUM('applied', 'refund_due', 'refunded', 'unmatched') NOT NULL,
    received_at DATETIME(3) NOT NULL,
    -- For an order of a rehearsal: no money moved.
    test        BOOL NOT NULL,
    UNIQUE KEY by_id (id, provider),
    KEY by_order (order_id),
    KEY by_status (status)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
