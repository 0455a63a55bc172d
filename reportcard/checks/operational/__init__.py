"""Was the system fast, cheap and reliable?"""
