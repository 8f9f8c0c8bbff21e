"""A notebook lab for making scientific text readable and for translating with little data."""

from plainlab.api import simplify, translate

__all__ = ["simplify", "translate"]
__version__ = "0.1.0"
