-- +goose Up

-- Counts the transactions that changed the inventory. Each begins by advancing
-- it, which puts them in one order and lets an index ask what is new.
CREATE TABLE inventory_clock (tick BIGINT NOT NULL);
INSERT INTO inventory_clock (tick) VALUES (0);

-- What all nodes of one type have in common: ancestors and capabilities.
CREATE TABLE inventory_shapes (
    id    TEXT PRIMARY KEY, -- a digest of the body
    body  TEXT NOT NULL,
    tick  BIGINT NOT NULL
);

-- A removed node stays as an empty row, so that every index learns of it.
CREATE TABLE inventory_nodes (
    id         TEXT PRIMARY KEY,
    shape_id   TEXT NOT NULL,
    service_id TEXT NOT NULL, -- empty for a registered node
    team_id    TEXT NOT NULL,
    audience   TEXT NOT NULL, -- the team's id; '*' when shared; empty once removed
    name       TEXT NOT NULL,
    allocated  TEXT NOT NULL, -- the sums of the claims
    described  BIGINT NOT NULL, -- the tick at which body last changed
    tick       BIGINT NOT NULL,
    body       TEXT NOT NULL
);
CREATE INDEX inventory_nodes_by_shape ON inventory_nodes (shape_id, tick);
CREATE INDEX inventory_nodes_by_service ON inventory_nodes (service_id);

CREATE TABLE inventory_registrations (
    node_id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams (id),
    name    TEXT NOT NULL,
    library TEXT NOT NULL, -- the library entry that defines the type, if one does
    secrets BYTEA,
    UNIQUE (team_id, name)
);

-- A service's hold on a node, with what it takes of the node's capabilities.
CREATE TABLE inventory_claims (
    service_id TEXT NOT NULL,
    node_id    TEXT NOT NULL,
    provider   TEXT NOT NULL, -- the node's service_id
    team_id    TEXT NOT NULL, -- that of the claiming service
    amounts    TEXT NOT NULL,
    PRIMARY KEY (service_id, node_id)
);
CREATE INDEX inventory_claims_by_node ON inventory_claims (node_id, service_id);
CREATE INDEX inventory_claims_by_provider ON inventory_claims (provider, service_id);
