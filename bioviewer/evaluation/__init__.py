"""Judging a detector against labels, and fitting its thresholds to them."""
