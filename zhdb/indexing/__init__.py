"""Everything that writes to a store, and `check`, which repeats that work."""
