-- +goose NO TRANSACTION
-- +goose Up
-- The holds that one transaction ended, as a JSON array. The row is deleted once the gate has released them.
CREATE TABLE IF NOT EXISTS releases (
    number  BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    sale_id MEDIUMINT UNSIGNED NOT NULL,
    holds   MEDIUMBLOB NOT NULL,
    KEY by_sale (sale_id)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
