"""The `reportcard` command."""
