-- Runs on SQLite and PostgreSQL alike. Times are Unix milliseconds by Seedrack's own clock.

-- One row. Every change to the catalogue locks it first, so revisions and log entries become
-- visible in the order of their numbers.
CREATE TABLE clock (
    one      BIGINT PRIMARY KEY,
    store    TEXT   NOT NULL,
    revision BIGINT NOT NULL,
    seq      BIGINT NOT NULL
);

-- Primary data, which no rebuild touches.

CREATE TABLE blobs (
    cid  BYTEA PRIMARY KEY,
    data BYTEA NOT NULL
);

-- Which blobs bear on a document, and since when. Moves and Capabilities share blobs.
CREATE TABLE holdings (
    document TEXT   NOT NULL,
    cid      BYTEA  NOT NULL,
    seen     BIGINT NOT NULL,
    PRIMARY KEY (document, cid)
);

-- What each gateway last said of a document, and when to ask it again.
CREATE TABLE sightings (
    document TEXT   NOT NULL,
    gateway  TEXT   NOT NULL,
    hint     TEXT   NOT NULL,
    claim    TEXT   NOT NULL,
    visited  BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    PRIMARY KEY (document, gateway)
);
CREATE INDEX sightings_to_retry ON sightings (gateway) WHERE failures > 0;

CREATE TABLE blocks (
    kind   TEXT   NOT NULL,
    target TEXT   NOT NULL,
    reason TEXT   NOT NULL,
    time   BIGINT NOT NULL,
    PRIMARY KEY (kind, target)
);

CREATE TABLE log (
    seq      BIGINT PRIMARY KEY,
    time     BIGINT NOT NULL,
    document TEXT   NOT NULL,
    event    TEXT   NOT NULL,
    version  TEXT   NOT NULL
);

CREATE TABLE refusals (
    document  TEXT   NOT NULL,
    cid       BYTEA  NOT NULL,
    gateway   TEXT   NOT NULL,
    reason    TEXT   NOT NULL,
    -- The derivation that will never accept the blob, or '' if other bytes may yet come.
    final_for TEXT   NOT NULL,
    time      BIGINT NOT NULL,
    PRIMARY KEY (document, cid, gateway)
);
CREATE INDEX refusals_by_time ON refusals (gateway, time);

CREATE TABLE gateways (
    url   TEXT PRIMARY KEY,
    state TEXT NOT NULL
);

CREATE TABLE probes (
    document TEXT PRIMARY KEY,
    probe    TEXT NOT NULL
);

-- A document's place in the catalogue. `standing`, `shown` and `redirect` are derived.
CREATE TABLE entries (
    id         TEXT   PRIMARY KEY,
    revision   BIGINT NOT NULL,
    -- 0 until it is first seen as a template.
    first_seen BIGINT NOT NULL,
    -- What the log last said of it, and when.
    logged     TEXT   NOT NULL,
    logged_at  BIGINT NOT NULL,
    standing   TEXT   NOT NULL,
    shown      BYTEA  NOT NULL,
    redirect   TEXT   NOT NULL
);
CREATE INDEX entries_by_revision ON entries (revision);
CREATE INDEX entries_by_redirect ON entries (redirect);

-- Derived from blobs, in a form that only the build named by `derivation` need read.

CREATE TABLE documents (
    id         TEXT   PRIMARY KEY,
    -- Counts writes, so that of two concurrent ones the later starts again.
    stamp      BIGINT NOT NULL,
    derivation TEXT   NOT NULL,
    derived    TEXT   NOT NULL
);
CREATE INDEX documents_by_derivation ON documents (derivation);

CREATE TABLE releases (
    key      BYTEA PRIMARY KEY,
    document TEXT  NOT NULL,
    template TEXT  NOT NULL,
    -- The rest of a release is `head`, then the parts whose hashes `tail` lists.
    head     BYTEA NOT NULL,
    tail     BYTEA NOT NULL
);
CREATE INDEX releases_by_document ON releases (document);

CREATE TABLE parts (
    hash     BYTEA PRIMARY KEY,
    document TEXT  NOT NULL,
    data     BYTEA NOT NULL
);
CREATE INDEX parts_by_document ON parts (document);

CREATE TABLE reviews (
    document TEXT   NOT NULL,
    place    BIGINT NOT NULL,
    id       TEXT   NOT NULL,
    signer   TEXT   NOT NULL,
    review   TEXT   NOT NULL,
    PRIMARY KEY (document, place)
);
