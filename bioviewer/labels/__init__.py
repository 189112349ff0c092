"""What people say is in a video: the model, its edits, its file and its exports."""
