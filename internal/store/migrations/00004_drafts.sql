-- +goose Up
CREATE TABLE drafts (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    name_key      TEXT NOT NULL, -- the name in lower case
    owner_id      TEXT NOT NULL REFERENCES users (id),
    team_id       TEXT REFERENCES teams (id), -- NULL: open to all designers
    origin        TEXT, -- of a clone, as JSON
    revision      BIGINT NOT NULL,
    good_revision BIGINT NOT NULL, -- the last whose entry template could be read
    node_count    BIGINT NOT NULL,
    error_count   BIGINT NOT NULL,
    created_at    TIMESTAMP NOT NULL,
    updated_at    TIMESTAMP NOT NULL,
    updated_by    TEXT NOT NULL REFERENCES users (id)
);
CREATE INDEX drafts_by_change ON drafts (updated_at, id);

-- Every change of a draft, in order. Rows are never changed.
CREATE TABLE draft_log (
    draft_id  TEXT NOT NULL REFERENCES drafts (id) ON DELETE CASCADE,
    revision  BIGINT NOT NULL,
    step      BIGINT NOT NULL, -- the first revision of the entries that are undone together
    kind      TEXT NOT NULL,
    typed     BOOLEAN NOT NULL,
    reverts   BIGINT NOT NULL,
    author_id TEXT NOT NULL REFERENCES users (id),
    request   TEXT, -- the client and the id of its request, so that none is applied twice
    summary   TEXT NOT NULL,
    at        TIMESTAMP NOT NULL,
    body      TEXT NOT NULL,
    PRIMARY KEY (draft_id, revision)
);
CREATE UNIQUE INDEX draft_log_by_request ON draft_log (draft_id, author_id, request) WHERE request IS NOT NULL;

-- A draft as a whole at some revisions, from which the log is replayed.
CREATE TABLE draft_checkpoints (
    draft_id TEXT NOT NULL REFERENCES drafts (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    state    TEXT NOT NULL,
    PRIMARY KEY (draft_id, revision)
);

-- The editions of its origin that a clone has taken in: the bases of three-way merges.
CREATE TABLE draft_editions (
    draft_id TEXT NOT NULL REFERENCES drafts (id) ON DELETE CASCADE,
    edition  TEXT NOT NULL,
    state    TEXT NOT NULL,
    PRIMARY KEY (draft_id, edition)
);

-- The file contents that checkpoints and editions name by digest.
CREATE TABLE draft_contents (
    draft_id TEXT NOT NULL REFERENCES drafts (id) ON DELETE CASCADE,
    digest   TEXT NOT NULL,
    content  BYTEA NOT NULL,
    PRIMARY KEY (draft_id, digest)
);
