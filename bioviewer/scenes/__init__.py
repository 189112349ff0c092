"""Rendered scenes with known answers, for the demo and the tests."""
