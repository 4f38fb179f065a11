"""Text as arrays of code points: cleaning, hard wraps, chapters and escaping. No files, no SQL."""
