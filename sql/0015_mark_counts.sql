-- +goose NO TRANSACTION
-- +goose Up
-- The number of marks on each subject, changed in the same transaction.
CREATE TABLE IF NOT EXISTS mark_counts (
    kind    ENUM('follow', 'like') NOT NULL,
    subject MEDIUMINT UNSIGNED NOT NULL,
    total   BIGINT NOT NULL,
    PRIMARY KEY (kind, subject)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
