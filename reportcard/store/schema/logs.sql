-- A digest of a reply log's first rows, and of the name under which they were first imported.
CREATE TABLE log_names (opening VARCHAR NOT NULL, name VARCHAR NOT NULL);
