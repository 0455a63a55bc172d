"""Compares a candidate with its base, case by case, and says whether it may ship."""
