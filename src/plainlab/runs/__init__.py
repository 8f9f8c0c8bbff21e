"""Parameters, run folders and headless execution."""
