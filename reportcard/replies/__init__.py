"""A trace's spans to replies."""
