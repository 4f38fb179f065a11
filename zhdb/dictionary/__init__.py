"""Dictionary entries, the rules for merging them, and the lexicon that they compile to."""
