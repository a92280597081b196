-- +goose NO TRANSACTION
-- +goose Up
-- Each shopper's daily check-ins. Months are counted from the year 0. In days, the lowest bit is the first day.
CREATE TABLE IF NOT EXISTS check_ins (
    shopper VARBINARY(145) NOT NULL,
    month   INT NOT NULL,
    days    INT UNSIGNED NOT NULL,
    PRIMARY KEY (shopper, month)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
