-- +goose Up

-- A user who signs in through a provider is known by its issuer and its subject. Both are NULL for a local user.
ALTER TABLE users ADD COLUMN issuer TEXT;
ALTER TABLE users ADD COLUMN subject TEXT;
-- How long the provider's last word on them holds.
ALTER TABLE users ADD COLUMN admitted_until TIMESTAMP;
CREATE UNIQUE INDEX users_by_identity ON users (issuer, subject);

-- Set where a membership comes from a group at the provider, and not from an admin.
ALTER TABLE team_members ADD COLUMN provided BOOLEAN NOT NULL DEFAULT FALSE;

CREATE INDEX credentials_by_expiry ON credentials (expires_at);

-- Recent wrong passwords, as the time by which they are all forgotten.
CREATE TABLE sign_in_attempts (
    name         TEXT NOT NULL, -- a digest; empty for all names
    origin       TEXT NOT NULL, -- empty for all origins
    forgotten_at TIMESTAMP NOT NULL,
    PRIMARY KEY (name, origin)
);
CREATE INDEX sign_in_attempts_by_age ON sign_in_attempts (forgotten_at);
