"""Reply logs: tables of questions and answers, for teams without traces."""

from reportcard.ingest.reply_logs.reading import read_reply_log, reply_from

__all__ = ["read_reply_log", "reply_from"]
