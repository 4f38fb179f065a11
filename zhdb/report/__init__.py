"""The HTML report: its plots and its template. No logic."""
