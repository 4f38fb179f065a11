"""The default segmenter, which learns each book's own words."""
