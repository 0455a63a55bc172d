"""Replies in, findings out. A module of a family's folder that defines `CHECK` is a built-in check."""
