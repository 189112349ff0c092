"""Everything the user can ask for, as data: one file for each menu."""
