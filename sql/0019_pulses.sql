-- +goose NO TRANSACTION
-- +goose Up
-- A sale's stats, added up over all processes: a count of each kind for each Unix second of the last day.
-- The rows with second 0 have the totals for all time.
CREATE TABLE IF NOT EXISTS pulses (
    sale_id MEDIUMINT UNSIGNED NOT NULL,
    second  BIGINT NOT NULL,
    kind    VARBINARY(32) NOT NULL,
    total   BIGINT NOT NULL,
    PRIMARY KEY (sale_id, second, kind),
    KEY by_second (second)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
