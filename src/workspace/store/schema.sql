-- Version 1 of the workspace's store. Times are frames of their take.

-- How many transactions have changed annotations, traces or calibrations. Windows watch it for each other's edits.
CREATE TABLE edits (count INTEGER NOT NULL);
INSERT INTO edits VALUES (0);

CREATE TABLE takes (
    id INTEGER PRIMARY KEY,
    rate INTEGER NOT NULL,
    seconds_before REAL NOT NULL,
    view TEXT NOT NULL
);

-- Which take each file held when it was last opened. `opened` is 0 for one that is not listed as recent.
CREATE TABLE files (
    address TEXT PRIMARY KEY,
    take INTEGER NOT NULL,
    name TEXT NOT NULL,
    is_clip INTEGER NOT NULL,
    modified TEXT NOT NULL,
    opened INTEGER NOT NULL
);

CREATE TABLE annotations (
    take INTEGER NOT NULL,
    id INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    low_hz REAL,
    high_hz REAL,
    channel TEXT NOT NULL,
    label TEXT NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (take, id)
) WITHOUT ROWID;

CREATE TABLE calibrations (
    take INTEGER NOT NULL,
    channel TEXT NOT NULL,
    calibration TEXT NOT NULL,
    PRIMARY KEY (take, channel)
);

-- `file` holds a trace file.
CREATE TABLE traces (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    colour INTEGER NOT NULL,
    is_shown INTEGER NOT NULL,
    file BLOB NOT NULL
);
