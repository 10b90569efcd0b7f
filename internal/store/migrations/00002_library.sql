-- +goose Up
-- What has been uploaded or fetched, by digest. It is never changed or deleted, because versions pin it.
CREATE TABLE library_contents (
    digest  TEXT NOT NULL,
    path    TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (digest, path)
);

CREATE TABLE library_entries (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    digest     TEXT NOT NULL,
    path       TEXT NOT NULL, -- the main file
    fetched    BOOLEAN NOT NULL,
    updated_by TEXT NOT NULL REFERENCES users (id),
    updated_at TIMESTAMP NOT NULL
);

-- What templates may import an entry by: its own name, and those of the profiles in it.
CREATE TABLE library_names (
    name     TEXT PRIMARY KEY,
    entry_id TEXT NOT NULL REFERENCES library_entries (id) ON DELETE CASCADE,
    path     TEXT NOT NULL
);
CREATE INDEX library_names_by_entry ON library_names (entry_id);

CREATE TABLE library_uses (
    dependent_id TEXT NOT NULL,
    entry_name   TEXT NOT NULL,
    digest       TEXT NOT NULL,
    name         TEXT NOT NULL,
    link         TEXT NOT NULL,
    PRIMARY KEY (dependent_id, entry_name)
);
CREATE INDEX library_uses_by_entry ON library_uses (entry_name);

-- The hosts from which imports may be fetched.
CREATE TABLE library_hosts (
    host TEXT PRIMARY KEY
);
