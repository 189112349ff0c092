"""An analysis for other tools, a file for each format."""
