-- +goose NO TRANSACTION
-- +goose Up
-- How often each thing happened in a sale, over all processes: in each Unix second of the last day, and under 0 in all.
CREATE TABLE IF NOT EXISTS pulses (
    sale_id MEDIUMINT UNSIGNED NOT NULL,
    second  BIGINT NOT NULL,
    kind    VARBINARY(32) NOT NULL,
    total   BIGINT NOT NULL,
    PRIMARY KEY (sale_id, second, kind),
    KEY by_second (second)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
