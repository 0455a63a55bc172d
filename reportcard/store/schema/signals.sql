-- The signals found for each reply, with what they were found from, so that only changes are read again.
CREATE TABLE signal_readings (
    key VARCHAR NOT NULL USING COMPRESSION uncompressed,
    opens BOOLEAN NOT NULL, -- no reply came before it in its session
    next_content VARCHAR, -- the hash of the reply after it
    names VARCHAR[] NOT NULL
);

-- Thumbs and agents' flags. They can arrive before their reply, and have no key until it does.
CREATE TABLE feedback (
    key VARCHAR,
    reply VARCHAR NOT NULL, -- the key, id or trace id that was given
    slot VARCHAR NOT NULL, -- later feedback with the same slot takes its place
    signal VARCHAR NOT NULL,
    correct VARCHAR,
    note VARCHAR,
    given_by VARCHAR,
    -- Whose it is, so that it can be erased even if its reply never comes.
    user_id VARCHAR,
    session_id VARCHAR,
    trace_id VARCHAR,
    received_at TIMESTAMP NOT NULL DEFAULT timezone('UTC', now())
);

CREATE VIEW signals AS
SELECT key, unnest(names) AS name FROM signal_readings WHERE len(names) > 0
UNION SELECT key, signal FROM feedback WHERE key IS NOT NULL;
