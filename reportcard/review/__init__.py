"""Learning from production: feedback, the weekly review, and how far the checks agree with it."""
