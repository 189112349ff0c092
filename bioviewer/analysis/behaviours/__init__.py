"""Discovering behaviours in videos: the cached stage, the run, and its tables. `behaviour/` has the array code."""
