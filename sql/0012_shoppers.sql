-- +goose NO TRANSACTION
-- +goose Up
-- Shoppers who sign in by phone. The id is random, so orders and events do not show the number.
CREATE TABLE IF NOT EXISTS shoppers (
    id    VARBINARY(128) NOT NULL PRIMARY KEY,
    phone VARBINARY(20) NOT NULL,
    UNIQUE KEY by_phone (phone)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
