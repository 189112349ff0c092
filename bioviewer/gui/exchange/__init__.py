"""Importing and exporting from the window: the dialogs, and pictures of what it shows."""
