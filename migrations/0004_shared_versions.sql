-- Each build that has used the database, named by its rules. The one that came last, of those that
-- still run, is in charge, and no other derives anything.
CREATE TABLE builds (
    derivation TEXT   PRIMARY KEY,
    first_seen BIGINT NOT NULL,
    last_seen  BIGINT NOT NULL
);
ALTER TABLE clock ADD COLUMN derivation TEXT;

-- A running replica of release 0.1 advances `revision` alone, so this stops its writes.
ALTER TABLE clock ADD COLUMN fence BIGINT CHECK (fence = revision);
UPDATE clock SET fence = revision;

-- These replace `releases` and `parts`, which are emptied after the rebuild. Rows belong to no
-- document, so content that many publish is stored once.
CREATE TABLE versions (
    key        BYTEA PRIMARY KEY,
    derivation TEXT  NOT NULL,
    verdict    TEXT  NOT NULL,
    template   TEXT  NOT NULL,
    -- The rest of a version is `head`, then the chunks whose hashes `tail` lists.
    head       BYTEA NOT NULL,
    tail       BYTEA NOT NULL
);
CREATE INDEX versions_by_derivation ON versions (derivation);

CREATE TABLE chunks (
    hash       BYTEA PRIMARY KEY,
    derivation TEXT  NOT NULL,
    data       BYTEA NOT NULL
);
CREATE INDEX chunks_by_derivation ON chunks (derivation);

-- The rebuild sets it for the rows that exist.
ALTER TABLE holdings ADD COLUMN is_comment BIGINT NOT NULL DEFAULT 0;

-- The newest comment that a gateway has named, once a quota has turned any away.
ALTER TABLE sightings ADD COLUMN last_comment BYTEA;
CREATE INDEX sightings_past_a_quota ON sightings (document) WHERE last_comment IS NOT NULL;

-- `hm://` and 48 characters name a space.
CREATE INDEX documents_by_space ON documents (substr(id, 1, 53));
