"""The text of a Markdown file."""

import re

from zhdb.formats.html import dropped_between, read_html

_FRONT_MATTER = re.compile(
    r"\A(?:---\n[\w-]+:.*?\n---|\+\+\+\n.*?\n\+\+\+)[ \t]*(?:\n|\Z)", re.DOTALL
)


def read_markdown(source: str) -> tuple[str, int]:
    """Lines stay apart, as in a .txt file. An indented one is a paragraph in Chinese, not code."""
    from markdown_it import MarkdownIt  # slow to load, and seldom needed

    parser = MarkdownIt(options_update={"breaks": True}).enable(["table", "strikethrough"])
    text, _ = read_html(parser.disable("code").render(_FRONT_MATTER.sub("", source)))
    return text, dropped_between(source, text)
