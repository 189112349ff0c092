"""Finding recurring behaviours: pairs of trajectories, intervals, and clusters of them."""
