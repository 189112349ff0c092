"""The default method: objects from dense flow, and measures without pixels in their units."""
