-- +goose NO TRANSACTION
-- +goose Up
-- Version 1 did not store an entry's price, so waiting entries get the item's price at the time of the upgrade.
UPDATE entries e JOIN items i ON i.sale_id = e.sale_id AND i.sku = e.sku
SET e.price = i.price
WHERE i.waiting > 0 AND e.status = 'waiting' AND e.price IS NULL;
