"""Nearest, range and subsequence search, by scan or through an index."""
