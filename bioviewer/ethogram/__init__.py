"""Scored behaviours: their edits, time budgets, coders' agreement, and exchange with BORIS."""
