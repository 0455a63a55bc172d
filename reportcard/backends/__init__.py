"""Local models and the LLM judge, each loaded on first use."""
