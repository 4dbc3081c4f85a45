-- A home document can name both a site and an endpoint, so each has a table of its own.
CREATE TABLE site_probes (
    document TEXT PRIMARY KEY,
    probe    TEXT NOT NULL
);

-- Until now a home document's row held the probe of its site. Only a home's address has no path.
INSERT INTO site_probes (document, probe)
    SELECT document, probe FROM probes WHERE document NOT LIKE 'hm://%/%';
DELETE FROM probes WHERE document NOT LIKE 'hm://%/%';
