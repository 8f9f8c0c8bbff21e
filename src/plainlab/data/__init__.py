"""Data sets, users' files and the SimpleText formats."""
