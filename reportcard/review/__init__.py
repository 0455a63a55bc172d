"""Learning from production: feedback, the weekly review, how far the checks agree with it, and the guard."""
