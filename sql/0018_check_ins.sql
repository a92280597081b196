-- +goose NO TRANSACTION
-- +goose Up
-- A month is counted from the year 0. Its first day is the lowest bit.
CREATE TABLE IF NOT EXISTS check_ins (
    shopper VARBINARY(145) NOT NULL,
    month   INT NOT NULL,
    days    INT UNSIGNED NOT NULL,
    PRIMARY KEY (shopper, month)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
