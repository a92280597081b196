-- +goose NO TRANSACTION
-- +goose Up
-- The login codes sent on each of the shop's days. It is here so that the loss of Redis does not lift the cap.
CREATE TABLE IF NOT EXISTS sms_days (
    day  DATE NOT NULL PRIMARY KEY,
    sent BIGINT NOT NULL
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
