-- +goose Up

CREATE TABLE targets (
    name        TEXT PRIMARY KEY,
    kind        TEXT NOT NULL,
    description TEXT NOT NULL,
    credentials BYTEA NOT NULL, -- encrypted
    connection  TEXT,           -- the result of the last test that went well
    problem     TEXT NOT NULL,  -- why the last test failed, if it did
    tested_at   TIMESTAMP NOT NULL
);

CREATE TABLE target_teams (
    target       TEXT NOT NULL REFERENCES targets (name) ON DELETE CASCADE,
    team_id      TEXT NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    namespaces   TEXT NOT NULL,
    cluster_wide BOOLEAN NOT NULL,
    PRIMARY KEY (team_id, target)
);

-- A service on a real target, from its order until the target has nothing of it.
-- The rows with a due_at are the workers' queue.
CREATE TABLE deployments (
    service_id   TEXT PRIMARY KEY REFERENCES services (id),
    target       TEXT NOT NULL REFERENCES targets (name),
    scope        TEXT NOT NULL,      -- who the service is to the driver, with every namespace that it was ever given
    task         TEXT NOT NULL,      -- what is being done or has failed; empty if nothing
    ticket       BIGINT NOT NULL,    -- grows with each task, so that a step of an earlier one changes nothing
    effort       TEXT NOT NULL,      -- how far the task has got
    due_at       TIMESTAMP,
    lease        TEXT NOT NULL,
    leased_until TIMESTAMP NOT NULL,
    doubt_since  TIMESTAMP,          -- when a request went to the target whose answer is not known
    progress     TEXT NOT NULL,
    drift        TEXT,
    plan         TEXT,               -- that of the realised revision, with what the target reported
    secrets      BYTEA               -- encrypted: that plan's values that are secret
);
CREATE INDEX deployments_by_due ON deployments (due_at);
CREATE INDEX deployments_by_target ON deployments (target);

-- The revisions of which the target may have something: the realised one, and those after it.
CREATE TABLE translations (
    service_id TEXT NOT NULL REFERENCES deployments (service_id) ON DELETE CASCADE,
    revision   BIGINT NOT NULL,
    sealed     BYTEA NOT NULL,
    PRIMARY KEY (service_id, revision)
);

ALTER TABLE upgrades ADD COLUMN accept_losses BOOLEAN NOT NULL DEFAULT FALSE;
