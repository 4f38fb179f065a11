"""Bytes to books, dictionaries and gold data, a file for each format."""
