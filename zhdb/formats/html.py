"""The text of an HTML or XHTML page, a line for each block."""

import html
import re

import lxml.html

_BLOCKS = (
    *("p", "div", "br", "hr", "li", "dt", "dd", "td", "th", "pre", "blockquote", "caption"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "aside", "header", "footer"),
    *("main", "nav", "figure", "figcaption", "address", "details", "summary", "center"),
    *("ul", "ol", "dl", "table", "form", "fieldset", "legend", "hgroup", "dialog", "option"),
)
_UNREAD = "//head | //script | //style | //template | //rt | //rp"  # rt and rp hold ruby readings
_UNMARKED_NOTE_REFERENCES = "//sup[a[contains(@href, '#')]] | //a[contains(@href, '#')][sup]"
_MARKS = {"noteref", "pagebreak", "doc-noteref", "doc-pagebreak"}  # these may stand inside a word

_BREAK = "\u2029"
_WIDE = "\u2e80-\U0003ffff"
_SOURCE_WRAP = re.compile(f"(?<=[{_WIDE}])[ \t]*\n[ \t\n]*(?=[{_WIDE}])")

_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_TAG_PREFIX = re.compile(r"(</?)[A-Za-z][\w.-]*+:(?=[A-Za-z][\w.-]*+[\s/>])")
_SELF_CLOSED = re.compile(r"<(?!br\b)([A-Za-z][\w.-]*+)([^<>]*)/>")


def page_text(markup: str) -> str:
    parser = lxml.html.HTMLParser(huge_tree=True)  # else a very long paragraph is cut short
    root = lxml.etree.fromstring(_as_html(markup), parser)
    if root is None:
        return ""
    marks = [element for element in root.xpath("//body//*[@*]") if _is_mark(element)]
    for element in {*root.xpath(f"{_UNREAD} | {_UNMARKED_NOTE_REFERENCES}"), *marks}:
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


def _as_html(markup: str) -> str:
    """Spell out what only XML allows. Too many real pages are malformed to parse them as XML."""
    markup = _CDATA.sub(lambda match: html.escape(match[1]), _XML_DECLARATION.sub("", markup))
    return _SELF_CLOSED.sub(r"<\1\2></\1>", _TAG_PREFIX.sub(r"\1", markup))


def _is_mark(element: lxml.html.HtmlElement) -> bool:
    """Whether it is a note's number or a page's. A book may bind any prefix to `epub:type`."""
    roles = (value for name, value in element.items() if name == "role" or name.endswith(":type"))
    return not _MARKS.isdisjoint(" ".join(roles).split())
