"""A notebook lab for making scientific text readable and for translating with little data."""

from plainlab.translating import translate

__all__ = ["translate"]
__version__ = "0.1.0"
