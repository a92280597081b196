-- +goose NO TRANSACTION
-- +goose Up
-- Each change to an order after its creation. Work is claimed by flag, since ids commit out of order.
CREATE TABLE IF NOT EXISTS order_events (
    id           BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    sale_id      MEDIUMINT UNSIGNED NOT NULL,
    order_id     BINARY(30) NOT NULL,
    version      INT NOT NULL,
    generation   INT NOT NULL,
    type         VARCHAR(32) NOT NULL,
    actor        VARCHAR(32) NOT NULL,
    happened_at  DATETIME(3) NOT NULL,
    -- TRUE until the gate has ended the order's hold.
    release_owed BOOL NOT NULL,
    UNIQUE KEY by_order (order_id, version),
    KEY by_release_owed (release_owed, sale_id)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
