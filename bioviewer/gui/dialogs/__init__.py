"""Small windows of their own."""
