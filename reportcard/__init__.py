"""Quality, safety and operational verdicts, with evidence, for every reply of an LLM application."""
