"""The video with its overlays, and what the mouse does on it."""
