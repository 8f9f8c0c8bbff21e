"""Measures of simplification, translation, readability and ranking."""
