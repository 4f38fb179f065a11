"""The web face: no logic."""
