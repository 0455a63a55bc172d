-- Spans and log records are kept as they came, so that replies can be built from them again.
CREATE TABLE spans (
    trace_id VARCHAR NOT NULL,
    span_id VARCHAR NOT NULL USING COMPRESSION uncompressed,
    parent_id VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    start_ns BIGINT NOT NULL,
    end_ns BIGINT NOT NULL,
    failed BOOLEAN NOT NULL,
    status_message VARCHAR NOT NULL,
    scope VARCHAR NOT NULL,
    attributes VARCHAR NOT NULL USING COMPRESSION zstd, -- JSON, as are events and resource
    dropped_attributes BIGINT NOT NULL,
    events VARCHAR NOT NULL USING COMPRESSION zstd,
    resource VARCHAR NOT NULL,
    received_at TIMESTAMP NOT NULL DEFAULT timezone('UTC', now())
);

CREATE TABLE logs (
    trace_id VARCHAR NOT NULL,
    record VARCHAR NOT NULL USING COMPRESSION zstd, -- JSON
    received_at TIMESTAMP NOT NULL DEFAULT timezone('UTC', now())
);

-- Traces that could be one half of a model call that two libraries recorded in two traces.
CREATE TABLE possible_twins (
    trace_id VARCHAR NOT NULL,
    scopes VARCHAR NOT NULL,
    start_ns BIGINT NOT NULL,
    end_ns BIGINT NOT NULL
);

-- What was refused or could not be read. Exporters seldom show it, so we do.
CREATE TABLE problems (
    cause VARCHAR NOT NULL,
    times BIGINT NOT NULL,
    last_seen TIMESTAMP NOT NULL
);
