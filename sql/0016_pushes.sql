-- +goose NO TRANSACTION
-- +goose Up
-- Each sale that has gone, or is going, into feeds.
CREATE TABLE IF NOT EXISTS pushes (
    id      INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    sale_id MEDIUMINT UNSIGNED NOT NULL,
    shop_id MEDIUMINT UNSIGNED NOT NULL,
    -- The last follower who has it, or NULL once they all have.
    reached VARBINARY(145),
    UNIQUE KEY by_sale (sale_id),
    KEY by_reached (reached)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
