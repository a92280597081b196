-- +goose NO TRANSACTION
-- +goose Up
-- Each sale that the feed fan-out must look at, and when: straight after a change, or once the sale is visible.
CREATE TABLE IF NOT EXISTS feed_checks (
    sale_id MEDIUMINT UNSIGNED NOT NULL PRIMARY KEY,
    due_at  DATETIME(3) NOT NULL,
    KEY by_due_at (due_at)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
