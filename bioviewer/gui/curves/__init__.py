"""The plots of the measures and the score."""
