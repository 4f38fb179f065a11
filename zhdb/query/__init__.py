"""Everything that reads a store, a file for each command."""
