-- +goose NO TRANSACTION
-- +goose Up
-- Each checkout that can still be paid at a provider. The row is deleted once the provider has closed it.
CREATE TABLE IF NOT EXISTS sessions (
    number      BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    order_id    BINARY(30) NOT NULL,
    provider    VARBINARY(16) NOT NULL,
    id          VARBINARY(255) NOT NULL,
    url         BLOB NOT NULL,
    lapses_at   DATETIME(3) NOT NULL,
    close_at    DATETIME(3) NOT NULL,
    close_tries INT NOT NULL DEFAULT 0,
    UNIQUE KEY by_order (order_id),
    KEY by_close_at (close_at)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
