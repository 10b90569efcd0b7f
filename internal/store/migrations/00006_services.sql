-- +goose Up

-- The frozen copy of a draft from which a custom service is made.
CREATE TABLE service_sources (
    id        TEXT PRIMARY KEY,
    draft_id  TEXT NOT NULL,
    bundle    TEXT NOT NULL,
    pins      TEXT NOT NULL,
    positions TEXT NOT NULL
);

-- The desired state of a service is its latest revision. This row repeats what
-- lists show of it, and says how far the target has got.
CREATE TABLE services (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    words      TEXT NOT NULL, -- the words of the name in lower case, each after a space
    team_id    TEXT NOT NULL REFERENCES teams (id),
    shared     BOOLEAN NOT NULL,
    item       TEXT NOT NULL, -- its slug; empty for a custom service
    version    TEXT NOT NULL,
    target     TEXT NOT NULL,
    revision   BIGINT NOT NULL,
    realised   BIGINT NOT NULL, -- the last revision that the target has carried out
    state      TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    updated_at TIMESTAMP NOT NULL
);
CREATE INDEX services_by_team ON services (team_id, id);
CREATE INDEX services_by_item ON services (item, id);
CREATE INDEX services_by_team_and_item ON services (team_id, item, id);
CREATE INDEX services_by_version ON services (item, version, id, state);
CREATE INDEX services_by_state ON services (state, id);

CREATE TABLE service_words (
    word       TEXT NOT NULL,
    service_id TEXT NOT NULL,
    PRIMARY KEY (word, service_id)
);

CREATE TABLE service_revisions (
    service_id   TEXT NOT NULL REFERENCES services (id),
    number       BIGINT NOT NULL,
    kind         TEXT NOT NULL,
    note         TEXT NOT NULL,
    actor_name   TEXT NOT NULL,
    created_at   TIMESTAMP NOT NULL,
    should_exist BOOLEAN NOT NULL,
    version      TEXT NOT NULL,
    preset       TEXT NOT NULL,
    source_id    TEXT NOT NULL, -- the id of the version or, for a custom service, of its service_sources row
    request_key  TEXT UNIQUE,   -- a digest of the actor and their idempotency key
    fingerprint  TEXT NOT NULL, -- a keyed digest of the request
    inputs       TEXT NOT NULL, -- without secrets
    secrets      BYTEA,         -- encrypted: the inputs and the plan's values that are secret
    plan         TEXT NOT NULL,
    PRIMARY KEY (service_id, number)
);

CREATE TABLE upgrades (
    id              TEXT PRIMARY KEY,
    item            TEXT NOT NULL,
    from_version    TEXT NOT NULL, -- empty for every older one
    version         TEXT NOT NULL,
    dry_run         BOOLEAN NOT NULL,
    batch_size      BIGINT NOT NULL,
    pause_between   BOOLEAN NOT NULL,
    stop_on_failure BOOLEAN NOT NULL,
    inputs          BYTEA NOT NULL, -- encrypted
    state           TEXT NOT NULL,
    actor_id        TEXT NOT NULL REFERENCES users (id),
    request_key     TEXT UNIQUE,
    fingerprint     TEXT NOT NULL,
    created_at      TIMESTAMP NOT NULL
);
CREATE INDEX upgrades_by_item ON upgrades (item, id);

CREATE TABLE upgrade_services (
    upgrade_id TEXT NOT NULL REFERENCES upgrades (id),
    service_id TEXT NOT NULL,
    from_version TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    detail     TEXT NOT NULL,
    PRIMARY KEY (upgrade_id, service_id)
);
CREATE INDEX upgrade_services_by_outcome ON upgrade_services (upgrade_id, outcome, service_id);
