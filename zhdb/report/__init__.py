"""The HTML report: gathering its figures, plotting them, and laying out the page."""
