"""Scoring behaviours by hand, and naming the ones that are discovered."""
