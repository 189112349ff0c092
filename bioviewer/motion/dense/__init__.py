"""Improved dense trajectories (Wang & Schmid), as the report and its alternative use them."""
