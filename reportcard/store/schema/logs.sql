-- Reply logs with rows that have no id and no time. All but `rows` are digests.
CREATE TABLE log_names (
    opening VARCHAR NOT NULL, -- of its first rows
    name VARCHAR NOT NULL, -- a part of the key of each such row
    file VARCHAR, -- of its path
    rows BLOB NOT NULL DEFAULT '' -- four bytes of each row's key
);

-- What format 1 made of each row of a log, in salted digests. It outlasts the reply, to keep an erased row out.
CREATE TABLE earlier_readings (
    salt VARCHAR NOT NULL, -- the same in every row
    row_key VARCHAR NOT NULL,
    exchange VARCHAR NOT NULL,
    details VARCHAR NOT NULL,
    read_as VARCHAR
);
