-- `body` is the whole reply as JSON. The other columns repeat what queries filter and add up.
CREATE TABLE replies (
    key VARCHAR NOT NULL USING COMPRESSION uncompressed, -- random, so it would not shrink, and often searched
    id VARCHAR NOT NULL,
    origin VARCHAR NOT NULL,
    run VARCHAR,
    trace_id VARCHAR,
    logged BOOLEAN NOT NULL, -- read from a reply log, not built from spans
    to_reread BOOLEAN NOT NULL DEFAULT false, -- format 1 read it from a log, and may have missed a part
    happened_at TIMESTAMP NOT NULL, -- UTC; when it was stored, for a reply with no timestamp
    session_id VARCHAR,
    user_id VARCHAR,
    model VARCHAR,
    version VARCHAR,
    service VARCHAR,
    environment VARCHAR,
    language VARCHAR,
    tags MAP(VARCHAR, VARCHAR) NOT NULL,
    sources VARCHAR[] NOT NULL, -- the names of its documents and tools
    found_nothing BOOLEAN NOT NULL, -- retrieval did not, for a question that no tool answered
    topic VARCHAR, -- NULL until its question has been read
    latency_s DOUBLE,
    input_tokens BIGINT,
    output_tokens BIGINT,
    errored BOOLEAN NOT NULL,
    stopped BOOLEAN NOT NULL, -- by a guardrail
    -- These five repeat its grade, if that is about this content.
    outcome INTEGER NOT NULL DEFAULT 0,
    causes VARCHAR,
    cost_usd DOUBLE,
    reciprocal_rank DOUBLE,
    uncovered BOOLEAN,
    signals_version VARCHAR NOT NULL DEFAULT '', -- of what found its signals; empty until then
    counted UTINYINT NOT NULL DEFAULT 0, -- bits: the parts that are in `counters`
    sent UTINYINT NOT NULL DEFAULT 0, -- bits: the families that were sent to a backend
    content VARCHAR NOT NULL, -- a hash of `body` as it was first stored
    searchable VARCHAR NOT NULL USING COMPRESSION zstd,
    body VARCHAR NOT NULL USING COMPRESSION zstd
);
