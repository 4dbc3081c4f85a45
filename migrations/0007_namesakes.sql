-- When the first crawl ended. Of the templates that it met, none was seen before another.
ALTER TABLE clock ADD COLUMN first_crawl BIGINT;

-- An older database has no record of it, so what it met in its first ten minutes counts.
UPDATE clock SET first_crawl = (
    SELECT MAX(first_seen) FROM entries WHERE first_seen > 0
        AND first_seen <= (SELECT MIN(first_seen) FROM entries WHERE first_seen > 0) + 600000
);

-- The rebuild sets it for the rows that exist.
ALTER TABLE reviews ADD COLUMN is_reply BIGINT NOT NULL DEFAULT 0;
