"""The segmenters: one interface in `segmenter`, listed in `registry`. No files, no SQL."""
