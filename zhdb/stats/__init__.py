"""Counting, entropy, smoothing and association: arrays in and out. No SQL."""
