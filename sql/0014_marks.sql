-- +goose NO TRANSACTION
-- +goose Up
-- Reactions: who follows which shop, and who likes which sale. A shopper is "<source>:<id>".
CREATE TABLE IF NOT EXISTS marks (
    kind    ENUM('follow', 'like') NOT NULL,
    subject MEDIUMINT UNSIGNED NOT NULL,
    shopper VARBINARY(145) NOT NULL,
    PRIMARY KEY (kind, subject, shopper),
    KEY by_shopper (shopper, kind, subject)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
