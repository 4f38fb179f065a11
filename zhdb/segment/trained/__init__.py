"""The segmenter that `zhdb train` fits to any standard: a classifier of the gaps in the text."""
