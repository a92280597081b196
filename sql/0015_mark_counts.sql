-- +goose NO TRANSACTION
-- +goose Up
-- The number of reactions to each shop or sale. It changes in the same transaction as the table marks.
CREATE TABLE IF NOT EXISTS mark_counts (
    kind    ENUM('follow', 'like') NOT NULL,
    subject MEDIUMINT UNSIGNED NOT NULL,
    total   BIGINT NOT NULL,
    PRIMARY KEY (kind, subject)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
