"""The command line: options in, tables and pages out. No logic."""
