-- Primary data. An endpoint goes by the SHA-256 hash of its URL, which may be too long for an index.

CREATE TABLE endpoints (
    endpoint BYTEA PRIMARY KEY,
    probe    TEXT  NOT NULL
);

CREATE TABLE tool_lists (
    digest TEXT PRIMARY KEY,
    list   TEXT NOT NULL
);

-- Each list that an endpoint has served in turn, and how it differs from the one before.
CREATE TABLE tool_history (
    endpoint   BYTEA  NOT NULL,
    place      BIGINT NOT NULL,
    digest     TEXT   NOT NULL,
    first_seen BIGINT NOT NULL,
    bytes      BIGINT NOT NULL,
    difference TEXT,
    PRIMARY KEY (endpoint, place)
);
CREATE INDEX tool_history_by_digest ON tool_history (digest);
