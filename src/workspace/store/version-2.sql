-- What version 2 adds to schema.sql.

-- A quick hash of each take's file, by which a timeline tells which of its files may have annotations.
CREATE TABLE fingerprints (
    take INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL
);
