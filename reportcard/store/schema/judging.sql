-- What the judge said, so that no question is paid for twice. It quotes replies, and is erased with them.
CREATE TABLE judge_answers (
    key VARCHAR NOT NULL, -- the reply's
    question VARCHAR NOT NULL, -- a hash of the model, the prompt and the text that it read
    answer VARCHAR NOT NULL USING COMPRESSION zstd -- JSON
);
