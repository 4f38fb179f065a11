"""Bytes to text to code points: readers, cleaning and dictionary files. No SQL."""
