CREATE TABLE replies (
    key VARCHAR NOT NULL
);
