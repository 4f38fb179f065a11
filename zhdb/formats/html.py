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

SIGNATURE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.{0,999}?-->\s*){0,9}<(?:!doctype html|html|head|body)\b",
    re.I | re.S,
)

_INLINE = "a|b|i|u|s|em|strong|span|font|img|"
_INLINE += "sub|sup|small|big|ruby|rb|code|o:p|meta|link|tbody|tr|html|body"
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]{0,2000})?\s*/?>"
_STRAY_MARKUP = re.compile(
    r"<(script|style|rt|rp)\b[^<>]{0,500}>.{0,20000}?</\1>"
    r"|<!--[ -~]{0,2000}?(?:-->|>(?![ -~]))|<[a-z]+-->"  # any Chinese in a comment stays
    rf"|(?P<block></?(?:{'|'.join(_BLOCKS)}){_ATTRIBUTES})|</?(?:{_INLINE}){_ATTRIBUTES}"
    r"|(?P<entity>&(?:amp;)?(?:[a-z][a-z0-9]{1,9}|#\d{1,7}|#x[0-9a-f]{1,6});)"
    r"|\[/?(?:b|i|u|url|img|color|size|font|align|quote)(?:=[^][\n]{1,300})?\]",  # BBCode
    re.IGNORECASE | re.DOTALL,
)


def read_html(source: str) -> tuple[str, int]:
    """The text, and how many characters of markup were dropped."""
    text = page_text(source)
    return text, dropped_between(source, text)


def without_tags(source: str) -> tuple[str, int]:
    """Plain text, less what a scraper left in it. Its lines stay, and so do <论语> and a<b."""

    def replacement(match: re.Match[str]) -> str:
        if match["entity"]:
            return html.unescape(html.unescape(match[0]))
        return "\n" if match["block"] else ""

    if not any(sign in source for sign in ("<", "&", "[/")):
        return source, 0
    text = _STRAY_MARKUP.sub(replacement, source)
    return text, 0 if text == source else dropped_between(source, text)


def dropped_between(source: str, text: str) -> int:
    return max(len("".join(source.split())) - len("".join(text.split())), 0)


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
