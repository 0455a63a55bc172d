-- Findings about an earlier content of a reply do not count.
CREATE VIEW graded_replies AS
SELECT replies.rowid AS place, replies.* EXCLUDE (body), grades.* EXCLUDE (key, content, findings, judged)
FROM replies LEFT JOIN grades USING (key, content);
