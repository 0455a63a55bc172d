-- One row holds all the findings of one reply. Few distinct values of `statuses` and `progress` occur,
-- so rates and pending work come from grouping by them, without reading any finding.
CREATE TABLE grades (
    key VARCHAR NOT NULL,
    content VARCHAR NOT NULL, -- the reply's hash when it was graded
    revision INTEGER NOT NULL,
    statuses VARCHAR NOT NULL, -- JSON: check name to status
    progress VARCHAR NOT NULL, -- JSON: check name to the version that ran, and what it still waits for
    judge_progress VARCHAR NOT NULL,
    causes VARCHAR[] NOT NULL,
    cost_usd DOUBLE,
    reciprocal_rank DOUBLE,
    findings VARCHAR NOT NULL USING COMPRESSION zstd, -- JSON: check name to finding, by rules and local models
    judged VARCHAR NOT NULL USING COMPRESSION zstd -- JSON: the judge's findings, which take their place
);
