CREATE TABLE load_runs (
    id VARCHAR NOT NULL,
    started_at TIMESTAMP NOT NULL, -- UTC
    body VARCHAR NOT NULL -- JSON
);

-- One row for each request. What was said is in `replies`, under the same key.
CREATE TABLE load_requests (
    key VARCHAR NOT NULL,
    run VARCHAR NOT NULL,
    stage INTEGER NOT NULL,
    planned_s DOUBLE NOT NULL, -- from the start of its stage; the three below count from this moment
    lag_s DOUBLE NOT NULL,
    first_token_s DOUBLE,
    latency_s DOUBLE NOT NULL,
    error_kind VARCHAR,
    lot DOUBLE NOT NULL -- seeded, from 0 to 1; the answers with the lowest are their stage's sample
);

-- Traces that an app started itself for a load test's requests, because it ignores `traceparent`.
CREATE TABLE load_strays (
    trace_id VARCHAR NOT NULL,
    run VARCHAR NOT NULL
);
