-- +goose NO TRANSACTION
-- +goose Up
-- Every writer locks the sale's row first. All times, in all tables, are UTC.
CREATE TABLE IF NOT EXISTS sales (
    id                     MEDIUMINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    shop_id                MEDIUMINT UNSIGNED,
    title                  VARCHAR(600) NOT NULL,
    description            TEXT NOT NULL,
    image_url              TEXT NOT NULL,
    currency               CHAR(3) NOT NULL,
    visible_at             DATETIME(3) NOT NULL,
    starts_at              DATETIME(3) NOT NULL,
    ends_at                DATETIME(3) NOT NULL,
    max_quantity           INT NOT NULL,
    payment_window_seconds INT NOT NULL,
    offer_window_seconds   INT NOT NULL,
    mode                   ENUM('race', 'draw') NOT NULL,
    required_claim         VARBINARY(128) NOT NULL,
    max_lapses             INT NOT NULL,
    paused                 BOOL NOT NULL,
    test                   BOOL NOT NULL,
    metadata               VARCHAR(2048) NOT NULL,
    -- No order's deadline falls before this.
    extended_until         DATETIME(3),
    version                BIGINT NOT NULL DEFAULT 1,
    settled                BOOL NOT NULL DEFAULT FALSE,
    deleted                BOOL NOT NULL DEFAULT FALSE,
    idempotency_key        VARBINARY(255),
    request_digest         BINARY(32),
    -- The number of the line's last entry, and the count of transactions that added or closed one.
    line_length            BIGINT NOT NULL DEFAULT 0,
    line_version           BIGINT NOT NULL DEFAULT 0,
    -- The seed is secret until the draw. The draw is among the entries that waited at draw_length and draw_version.
    draw_seed              BINARY(32) NOT NULL,
    drawn                  BOOL NOT NULL DEFAULT FALSE,
    draw_length            BIGINT NOT NULL DEFAULT 0,
    draw_version           BIGINT NOT NULL DEFAULT 0,
    -- The gate's state is kept here, because Redis may lose its data.
    gate_kept              BOOL NOT NULL DEFAULT TRUE,
    gate_stale             BOOL NOT NULL DEFAULT FALSE,
    gate_epoch             BIGINT NOT NULL DEFAULT 0,
    gate_loaded_epoch      BIGINT NOT NULL DEFAULT 0,
    rebuilding_until       DATETIME(3),
    narrowing_until        DATETIME(3),
    UNIQUE KEY by_idempotency_key (idempotency_key),
    KEY by_gate_kept (gate_kept),
    KEY by_shop (shop_id),
    CONSTRAINT belongs_to_a_shop FOREIGN KEY (shop_id) REFERENCES shops (id)
) ENGINE = InnoDB, CHARACTER SET = utf8mb4;
