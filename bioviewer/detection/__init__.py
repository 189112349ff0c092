"""From motion to objects, their four measures, and their scores."""
