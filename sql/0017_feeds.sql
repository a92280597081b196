-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS feeds (
    shopper VARBINARY(145) NOT NULL,
    push_id INT NOT NULL,
    PRIMARY KEY (shopper, push_id)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
