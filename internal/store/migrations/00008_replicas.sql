-- +goose Up

-- At most one row: a keyed digest by which the encryption key is recognised. The key cannot be had from it.
CREATE TABLE key_check (digest TEXT PRIMARY KEY);

-- One row, counted up by every change to the library.
CREATE TABLE library_state (revision BIGINT NOT NULL);
INSERT INTO library_state (revision) VALUES (1);
