"""Cards, rates and reports, ready for a face to show."""
