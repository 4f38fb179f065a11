"""Segmented text whose words carry their parts of speech: 他们/r 离开/v, or 他们_PN."""

import re

_TAG = re.compile(r"(?<=\S)[/_#][A-Za-z][A-Za-z0-9-]{0,7}(?:\][a-z]{1,3})?(?=\s|\Z)")
_GROUP_START = re.compile(r"(?<!\S)\[(?=[^\s/_#])")  # of [中央/n 电视台/n]nt
_SAMPLE_CHARS = 20_000


def without_pos_tags(source: str) -> tuple[str, int]:
    """The text, and how many characters were dropped. Most of its words must have a tag."""
    sample = source[:_SAMPLE_CHARS]
    words = sample.split()
    if len(words) < 2 or sample.isascii() or len(_TAG.findall(sample)) < 0.8 * len(words):
        return source, 0
    text = _TAG.sub("", _GROUP_START.sub("", source))
    return text, len(source) - len(text)
