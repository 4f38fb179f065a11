"""The compiled lexicon and the segmenters. No SQL."""
