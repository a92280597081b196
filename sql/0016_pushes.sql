-- +goose NO TRANSACTION
-- +goose Up
-- The feed fan-out: each sale that has been added, or is being added, to its shop's followers' feeds.
CREATE TABLE IF NOT EXISTS pushes (
    id      INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    sale_id MEDIUMINT UNSIGNED NOT NULL,
    shop_id MEDIUMINT UNSIGNED NOT NULL,
    -- The last follower whose feed has the sale, or NULL once the fan-out is finished.
    reached VARBINARY(145),
    UNIQUE KEY by_sale (sale_id),
    KEY by_reached (reached)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
