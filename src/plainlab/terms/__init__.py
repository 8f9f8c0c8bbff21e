"""Hard terms and their definitions."""
