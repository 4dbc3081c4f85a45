-- Why the last visit left something unfetched, and why that may hide a newer version.
ALTER TABLE sightings ADD COLUMN failure TEXT;
ALTER TABLE sightings ADD COLUMN obstacle TEXT;
