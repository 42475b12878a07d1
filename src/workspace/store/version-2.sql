-- What version 2 adds to schema.sql.

-- A quick hash of each take's file, by which a timeline tells which of its files may have annotations.
CREATE TABLE fingerprints (
    take INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL
);

-- What a search said of an annotation, and whether the user rejected that.
ALTER TABLE annotations ADD kind TEXT NOT NULL DEFAULT 'user';
ALTER TABLE annotations ADD score REAL;
ALTER TABLE annotations ADD is_rejected INTEGER NOT NULL DEFAULT 0;
