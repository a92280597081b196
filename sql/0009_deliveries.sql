-- +goose NO TRANSACTION
-- +goose Up
-- Each try at posting an event to the shop.
CREATE TABLE IF NOT EXISTS deliveries (
    id          BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    event_id    BIGINT NOT NULL,
    tried_at    DATETIME(3) NOT NULL,
    -- Zero if there was no answer.
    http_status SMALLINT NOT NULL,
    problem     VARCHAR(500) NOT NULL,
    KEY by_event (event_id)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
