"""Results of the slow stages on disk. Everything here can be deleted at any time."""
