"""The window. Models hold the state and announce changes; panels and overlays show them."""
