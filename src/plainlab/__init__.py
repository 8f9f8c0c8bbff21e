"""A notebook lab for making scientific text readable and for translating with little data."""

__version__ = "0.1.0"
