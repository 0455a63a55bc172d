"""Puts a suite's questions to an HTTP app, a LiteLLM model or a Python function."""
