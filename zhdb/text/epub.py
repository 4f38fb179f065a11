"""An EPUB's text, in reading order."""

import io
import re
import zipfile

import lxml.html
from ebooklib import epub

from zhdb import limits
from zhdb.errors import ZhdbError
from zhdb.text.decoding import DAMAGED, Decoded, decode

_BLOCKS = (
    *("p", "div", "br", "hr", "li", "dt", "dd", "td", "th", "pre", "blockquote"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "aside", "figcaption", "caption"),
)
_UNREAD = "//head | //script | //style | //rt | //rp"  # rt and rp hold ruby readings
_BREAK = "\u2029"
_WIDE = "\u2e80-\U0003ffff"
_SOURCE_WRAP = re.compile(f"(?<=[{_WIDE}])[ \t]*\n[ \t\n]*(?=[{_WIDE}])")
_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_SELF_CLOSED = re.compile(r"<(?:title|script|style)\b[^<>]*/>")  # HTML would never close these


def read_epub(data: bytes) -> Decoded:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _require_within(
                sum(member.file_size for member in archive.infolist()), limits.EPUB_UNPACKED_BYTES
            )
        book = epub.read_epub(io.BytesIO(data), {"ignore_ncx": True})
        items = [book.get_item_with_id(name) for name in dict(book.spine)]
        pages = [
            item.content
            for item in items
            if "html" in item.media_type and not isinstance(item, epub.EpubNav)
        ]
        _require_within(sum(map(len, pages)), limits.BOOK_BYTES)
        text = "\n\n".join(_page_text(page) for page in pages if page.strip())
    except ZhdbError:
        raise
    except Exception as error:  # EbookLib lets through whatever its parsers raise
        raise ZhdbError(f"it is not a readable EPUB ({error}); save it as plain text") from None
    return Decoded(text, "epub", text.count(DAMAGED))


def _require_within(size: int, limit: int) -> None:
    if size > limit:
        raise ZhdbError(f"it unpacks to over the limit of {limit // limits.MIB} MiB; split it")


def _page_text(page: bytes) -> str:
    try:
        markup = decode(page).text
    except ZhdbError:
        raise ZhdbError("a page of it is damaged or locked by DRM; save it as plain text") from None
    markup = _SELF_CLOSED.sub("", _XML_DECLARATION.sub("", markup))
    parser = lxml.html.HTMLParser(huge_tree=True)  # else a very long paragraph is cut short
    root = lxml.html.document_fromstring(markup, parser)
    for element in root.xpath(_UNREAD):
        element.drop_tree()
    for element in root.xpath("//pre | //pre//*"):
        element.text = (element.text or "").replace("\n", _BREAK)
        for child in element:
            child.tail = (child.tail or "").replace("\n", _BREAK)
    for element in root.iter(*_BLOCKS):
        element.text = _BREAK + (element.text or "")
        element.tail = _BREAK + (element.tail or "")
    text = re.sub("[ \t\n]+", " ", _SOURCE_WRAP.sub("", root.text_content()))
    return "\n".join(line.strip(" ") for line in text.split(_BREAK) if line.strip())
