"""Bytes to rows: the OTLP receiver, its inbox, and file readers."""
