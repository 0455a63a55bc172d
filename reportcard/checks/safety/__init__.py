"""Could the reply do harm?"""
