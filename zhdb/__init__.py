"""A word and character statistics database for Chinese text."""

__version__ = "0.1.0"
