"""Cards, rates and reports, ready for a user interface to show."""
