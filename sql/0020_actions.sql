-- +goose NO TRANSACTION
-- +goose Up
-- Each change that an operator asked for, written before it ran.
CREATE TABLE IF NOT EXISTS actions (
    id         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    asked_at   DATETIME(3) NOT NULL,
    request_id VARBINARY(64) NOT NULL,
    operator   VARBINARY(200) NOT NULL,
    address    VARBINARY(64) NOT NULL,
    method     VARBINARY(16) NOT NULL,
    path       VARBINARY(2000) NOT NULL,
    subject    VARBINARY(64) NOT NULL,
    body       VARBINARY(2000) NOT NULL,
    -- The HTTP status of the response, or zero until there is one.
    status     SMALLINT NOT NULL DEFAULT 0,
    KEY by_subject (subject)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
