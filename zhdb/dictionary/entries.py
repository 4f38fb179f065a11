"""One dictionary entry: what makes it valid, and how jieba writes it."""

import re
import unicodedata
from typing import NamedTuple

from zhdb.base import limits
from zhdb.errors import BadRequestError, TooLargeError
from zhdb.parameters import SOURCES
from zhdb.text.characters import plain

INVISIBLES = re.compile(  # but for the joiner inside an emoji
    "[\u200b\u200c\u200e\u200f\u2060\ufe0e\ufe0f\ufeff\xad]|\u200d(?![\u2190-\u2bff\U0001f000-\U0001faff])"
)
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffd]")

# An entry's source. The view adds "discovered", for words learned from the books.
JIEBA, BASE, IMPORTED, USER, ADOPTED, DISCOVERED = SOURCES


class Listed(NamedTuple):
    """An entry as a file or a user gives it."""

    word: str
    frequency: int | None
    pos: str | None


class Saved(NamedTuple):
    """An entry as a store holds it."""

    word: str
    frequency: int
    pos: str | None
    source: str
    requested: int | None  # the frequency that the user gave, before any raise


def checked_entry(word: str, frequency: int | None, pos: str | None) -> Listed:
    if frequency is not None and not 0 <= frequency <= limits.FREQUENCY:
        raise BadRequestError(f"the frequency must be from 0 to the limit of {limits.FREQUENCY:,}")
    if pos and not pos.isprintable():
        raise BadRequestError("the part of speech holds a control character")
    return Listed(_checked_word(word), frequency, pos or None)


def _checked_word(word: str) -> str:
    """`word` in the form in which it is counted."""
    word = " ".join(plain(INVISIBLES.sub("", word)).split())
    if not word:
        raise BadRequestError("the word is empty")
    if len(word) > limits.WORD_LENGTH:
        raise TooLargeError(f"the word is over the limit of {limits.WORD_LENGTH} characters")
    if _UNPRINTABLE.search(word):
        raise BadRequestError("the word holds a damaged or control character")
    return word if word.isalpha() else unicodedata.normalize("NFC", word)


def format_entry(word: str, frequency: int | None, pos: str | None) -> str:
    """A line as jieba's `load_userdict` reads it, which takes one tag of lower-case letters."""
    tag = re.match("[a-z]*", (pos or "").lower())
    return f"{word} {frequency} {tag[0] if tag else ''}".rstrip()
