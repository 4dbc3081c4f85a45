-- Primary data: what the operator of a curated marketplace has approved.
CREATE TABLE approvals (
    document TEXT   NOT NULL,
    version  TEXT   NOT NULL,
    reason   TEXT,
    time     BIGINT NOT NULL,
    -- When it was revoked, or the version was blocked or left its address.
    ended    BIGINT,
    PRIMARY KEY (document, version)
);

-- As `entries`, for a curated marketplace. Only a template that has had an approval has a row.
CREATE TABLE curated_entries (
    id       TEXT  PRIMARY KEY,
    curation TEXT  NOT NULL,
    shown    BYTEA NOT NULL
);

-- A curated marketplace reads the entries with 1, and an open one those with 0.
ALTER TABLE log ADD COLUMN is_curated BIGINT NOT NULL DEFAULT 0;
