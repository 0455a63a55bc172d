"""Is the content any good?"""
