"""The pages. Each module defines `PAGE`."""
