"""Running the stages: chunks, the cache, progress and cancelling."""
