"""What is drawn over the video: one function of a `Canvas` for each layer."""
