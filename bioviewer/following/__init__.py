"""Follow an object from the boxes that someone drew, and outline it."""
