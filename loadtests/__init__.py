"""Load tests on Locust."""
