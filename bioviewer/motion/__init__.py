"""Motion between pictures: flow, the camera's share of it, and point trajectories."""
