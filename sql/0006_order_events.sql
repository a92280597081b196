-- +goose NO TRANSACTION
-- +goose Up
-- Each change to an order after its creation. The table is both the orders' history and the outbox.
-- Work is found by time, never by id, since ids commit out of order.
CREATE TABLE IF NOT EXISTS order_events (
    id             BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    sale_id        MEDIUMINT UNSIGNED NOT NULL,
    order_id       BINARY(30) NOT NULL,
    type           VARCHAR(32) NOT NULL,
    actor          VARCHAR(32) NOT NULL,
    payment_id     VARBINARY(255) NOT NULL,
    happened_at    DATETIME(3) NOT NULL,
    -- The order's changeable fields, as they were after the event. The payments are a JSON array.
    version        INT NOT NULL,
    generation     INT NOT NULL,
    status         VARCHAR(16) NOT NULL,
    expires_at     DATETIME(3) NOT NULL,
    payments       MEDIUMBLOB NOT NULL,
    -- When the event must next be published to the exchange, or NULL.
    announce_at    DATETIME(3),
    announce_tries INT NOT NULL DEFAULT 0,
    -- The same for the shop's URL. The delivery is NULL for an event that the shop is not told of.
    deliver_at     DATETIME(3),
    deliver_tries  INT NOT NULL DEFAULT 0,
    delivery       ENUM('pending', 'delivered', 'failed', 'skipped'),
    KEY by_order (order_id),
    KEY by_sale (sale_id),
    KEY by_happened_at (happened_at),
    KEY by_announce_at (announce_at),
    KEY by_delivery (delivery, deliver_at)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
