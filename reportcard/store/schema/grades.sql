-- One row holds all the findings of one reply.
CREATE TABLE grades (
    key VARCHAR NOT NULL USING COMPRESSION uncompressed,
    content VARCHAR NOT NULL, -- the reply's hash when it was graded
    revision INTEGER NOT NULL,
    statuses VARCHAR NOT NULL, -- JSON: check name to status
    progress VARCHAR NOT NULL, -- JSON: check name to the version that ran, and what it still waits for
    judge_progress VARCHAR NOT NULL,
    causes VARCHAR[] NOT NULL,
    cost_usd DOUBLE,
    reciprocal_rank DOUBLE,
    uncovered BOOLEAN, -- none of the retrieved documents is about the question
    findings VARCHAR NOT NULL USING COMPRESSION zstd, -- JSON: check name to finding, by rules and local models
    mentions VARCHAR USING COMPRESSION zstd, -- JSON: where the model found personal data; null until it has run
    judged VARCHAR NOT NULL USING COMPRESSION zstd -- JSON: the judge's findings, which overrule them
);

-- Each combination that occurs in `grades`, under a number. Rates and pending work come from grouping
-- replies by that number, without reading any finding.
CREATE TABLE outcomes (
    outcome INTEGER NOT NULL,
    statuses VARCHAR NOT NULL,
    progress VARCHAR NOT NULL,
    judge_progress VARCHAR NOT NULL
);
