"""A book's text, from a file in any of the formats."""

import re

from zhdb.errors import BadRequestError
from zhdb.formats import html, subtitles
from zhdb.formats.decoding import Decoded, decode
from zhdb.formats.docx import read_docx
from zhdb.formats.epub import read_epub
from zhdb.formats.markdown import read_markdown
from zhdb.formats.tagged import without_pos_tags

_ARCHIVES = {".epub": read_epub, ".docx": read_docx}
_MARKUP = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), html.read_html),
    **dict.fromkeys((".md", ".markdown"), read_markdown),
    **dict.fromkeys((".srt", ".vtt", ".ass", ".ssa"), subtitles.read_subtitles),
}
_UNREAD_SUFFIXES = (
    ".rtf .tex .xml .tei .fb2 .svg .rst .adoc .org .wiki .mht .mhtml .eml .lrc .yaml .yml".split()
)
_UNREAD_SIGNATURE = re.compile(
    r"\s*(?:\{\\rtf|<\?xml|\\documentclass|MIME-Version:|<(?:TEI|doc|mediawiki)\b)"
)


def read_book(data: bytes, suffix: str, encoding: str | None) -> Decoded:
    """The format is told by the suffix, or else by how the text starts."""
    if suffix in _ARCHIVES:
        return _ARCHIVES[suffix](data)
    decoded = decode(data, encoding)
    source = decoded.text
    if suffix in _MARKUP:
        text, dropped = _MARKUP[suffix](source)
    elif html.SIGNATURE.match(source):
        text, dropped = html.read_html(source)
    elif subtitles.SIGNATURE.match(source):
        text, dropped = subtitles.read_subtitles(source)
    elif suffix in _UNREAD_SUFFIXES or _UNREAD_SIGNATURE.match(source):
        raise BadRequestError("it is in a markup that zhdb does not read; save it as plain text")
    else:
        text, dropped = html.without_tags(source)
    text, tags = without_pos_tags(text)
    return decoded._replace(text=text, markup=dropped + tags)
