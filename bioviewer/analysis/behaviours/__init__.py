"""Behaviours in a set of videos, discovered or scored. `behaviour/` and `ethogram/` do the reckoning."""
