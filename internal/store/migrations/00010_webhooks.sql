-- +goose Up
CREATE TABLE webhooks (
    id           TEXT PRIMARY KEY,
    name         TEXT NOT NULL,
    url          TEXT NOT NULL,
    disabled     BOOLEAN NOT NULL,
    secret       BYTEA NOT NULL, -- encrypted
    old_secret   BYTEA,          -- encrypted; signs too for a while after secret_since
    secret_since TIMESTAMP NOT NULL,
    -- One process at a time sends to a webhook.
    lease        TEXT NOT NULL DEFAULT '',
    leased_until TIMESTAMP NOT NULL
);

CREATE TABLE webhook_events (
    type       TEXT NOT NULL,
    webhook_id TEXT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    PRIMARY KEY (type, webhook_id)
);

-- The outbox: a row for each event and each webhook that takes it, written together with what caused the event.
CREATE TABLE webhook_deliveries (
    webhook_id   TEXT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    id           TEXT NOT NULL, -- the event's
    type         TEXT NOT NULL,
    subject      TEXT NOT NULL, -- the id of the version or service
    payload      TEXT NOT NULL,
    created_at   TIMESTAMP NOT NULL,
    due_at       TIMESTAMP, -- NULL once delivered or given up
    attempts     BIGINT NOT NULL DEFAULT 0,
    attempted_at TIMESTAMP,
    status       BIGINT NOT NULL DEFAULT 0, -- of the last answer; 0 for none
    outcome      TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (webhook_id, id)
);
CREATE INDEX webhook_deliveries_by_due ON webhook_deliveries (webhook_id, due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX webhook_deliveries_by_age ON webhook_deliveries (created_at);
CREATE INDEX webhook_deliveries_undelivered ON webhook_deliveries (webhook_id, id) WHERE status NOT BETWEEN 200 AND 299;
