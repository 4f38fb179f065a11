"""What each verb of `Corpus` does, joining text, segment, stats and store."""
