-- +goose Up
CREATE TABLE users (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    name_key      TEXT NOT NULL UNIQUE, -- the name in lower case
    role          TEXT NOT NULL,
    password_hash TEXT NOT NULL DEFAULT '',
    disabled      BOOLEAN NOT NULL DEFAULT FALSE,
    created_at    TIMESTAMP NOT NULL
);

-- Every user has a personal team, which has the user's id and name.
CREATE TABLE teams (
    id       TEXT PRIMARY KEY,
    name     TEXT NOT NULL,
    name_key TEXT UNIQUE, -- NULL for a personal team
    personal BOOLEAN NOT NULL
);

CREATE TABLE team_members (
    user_id TEXT NOT NULL REFERENCES users (id),
    team_id TEXT NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    PRIMARY KEY (user_id, team_id)
);
CREATE INDEX team_members_by_team ON team_members (team_id);

-- Sessions, API tokens and one-time links. Only a digest of each secret is kept.
CREATE TABLE credentials (
    digest     TEXT PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    user_id    TEXT NOT NULL REFERENCES users (id),
    label      TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    expires_at TIMESTAMP
);
CREATE INDEX credentials_by_user ON credentials (user_id, kind);

CREATE TABLE audit_log (
    id         TEXT PRIMARY KEY,
    created_at TIMESTAMP NOT NULL,
    actor_id   TEXT NOT NULL,
    actor_name TEXT NOT NULL,
    action     TEXT NOT NULL,
    subject    TEXT NOT NULL,
    link       TEXT NOT NULL,
    detail     TEXT NOT NULL
);

-- The user in whose name the command line and the portal itself act. Nobody can sign in as it.
INSERT INTO users (id, name, name_key, role, disabled, created_at) VALUES ('system', 'Libretto', '', 'admin', TRUE, CURRENT_TIMESTAMP);
INSERT INTO teams (id, name, personal) VALUES ('system', 'Libretto', TRUE);
INSERT INTO team_members (user_id, team_id) VALUES ('system', 'system');
