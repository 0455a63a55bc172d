"""Test suites, their runs, and the gate that compares two runs."""
