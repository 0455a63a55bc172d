-- `body` is the whole reply as JSON. The other columns repeat what queries filter and add up.
CREATE TABLE replies (
    key VARCHAR NOT NULL,
    id VARCHAR NOT NULL,
    origin VARCHAR NOT NULL,
    run VARCHAR,
    trace_id VARCHAR,
    logged BOOLEAN NOT NULL, -- read from a reply log, not built from spans
    happened_at TIMESTAMP NOT NULL, -- UTC; when it was stored, for a reply with no timestamp
    session_id VARCHAR,
    user_id VARCHAR,
    model VARCHAR,
    version VARCHAR,
    latency_s DOUBLE,
    input_tokens BIGINT,
    output_tokens BIGINT,
    errored BOOLEAN NOT NULL,
    content VARCHAR NOT NULL, -- a hash of `body`
    searchable VARCHAR NOT NULL USING COMPRESSION zstd,
    body VARCHAR NOT NULL USING COMPRESSION zstd
);
