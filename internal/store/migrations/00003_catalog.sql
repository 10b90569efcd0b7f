-- +goose Up
-- One row.
CREATE TABLE catalog_state (
    revision BIGINT NOT NULL, -- counted up by every change to an item, so that a server knows what it has yet to read
    seeded   BOOLEAN NOT NULL -- whether the starter items have been loaded
);
INSERT INTO catalog_state (revision, seeded) VALUES (0, FALSE);

CREATE TABLE items (
    slug           TEXT PRIMARY KEY,
    owner_id       TEXT NOT NULL REFERENCES users (id),
    teams          TEXT NOT NULL, -- JSON: the ids of the teams that see it; none means everyone
    building_block BOOLEAN NOT NULL,
    successor      TEXT NOT NULL DEFAULT '', -- the item to order instead
    revision       BIGINT NOT NULL
);
CREATE INDEX items_by_revision ON items (revision);

-- What was submitted, by digest. It is never changed.
CREATE TABLE version_contents (
    digest    TEXT PRIMARY KEY,
    entry     TEXT NOT NULL,
    positions TEXT NOT NULL,
    pins      TEXT NOT NULL -- JSON
);

CREATE TABLE version_files (
    digest  TEXT NOT NULL REFERENCES version_contents (digest),
    path    TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (digest, path)
);

CREATE TABLE versions (
    id           TEXT PRIMARY KEY,
    item         TEXT NOT NULL REFERENCES items (slug),
    number       TEXT NOT NULL,
    state        TEXT NOT NULL,
    reason       TEXT NOT NULL DEFAULT '', -- why it is deprecated or retired
    digest       TEXT NOT NULL REFERENCES version_contents (digest),
    prior_digest TEXT NOT NULL DEFAULT '', -- what this number held in the round of review before
    notes        TEXT NOT NULL,
    draft_id     TEXT NOT NULL,
    author_id    TEXT NOT NULL REFERENCES users (id),
    submitted_at TIMESTAMP NOT NULL,
    published_at TIMESTAMP,
    -- Worked out from the content, so that lists need not read it.
    listing      TEXT NOT NULL, -- JSON
    substitutes  TEXT NOT NULL,
    shape        BYTEA NOT NULL,
    trials       TEXT NOT NULL, -- JSON
    UNIQUE (item, number)
);

CREATE TABLE review_notes (
    id         TEXT PRIMARY KEY,
    version_id TEXT NOT NULL REFERENCES versions (id),
    author_id  TEXT NOT NULL REFERENCES users (id),
    action     TEXT NOT NULL,
    body       TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL
);
CREATE INDEX review_notes_by_version ON review_notes (version_id, id);
