CREATE TABLE signals (
    key VARCHAR NOT NULL,
    name VARCHAR NOT NULL
);
