-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS shops (
    id          MEDIUMINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    name        VARBINARY(200) NOT NULL,
    description TEXT NOT NULL,
    image_url   TEXT NOT NULL,
    UNIQUE KEY by_name (name)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
