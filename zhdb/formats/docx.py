"""A Word document's text: its paragraphs, with those in tables and text boxes."""

import io

from zhdb.formats.archives import opened
from zhdb.formats.decoding import DAMAGED, Decoded

# Ruby readings, moved text's old place, and a second copy of a text box for old programs.
_UNREAD = './/w:rt | .//w:moveFrom | .//*[local-name() = "Fallback"]'


def read_docx(data: bytes) -> Decoded:
    import docx  # slow to load, and seldom needed
    from docx.opc.exceptions import OpcError

    with opened(data, "Word document"):
        try:
            body = docx.Document(io.BytesIO(data)).element.body
        except (OpcError, AttributeError) as error:
            raise ValueError(error) from None
    for element in body.xpath(_UNREAD):
        element.getparent().remove(element)
    paragraphs = {paragraph: list[str]() for paragraph in body.xpath(".//w:p")}
    for run in body.xpath(".//w:p//w:r"):
        paragraphs[next(run.iterancestors("{*}p"))].append(run.text)
    text = "\n".join(map("".join, paragraphs.values()))
    return Decoded(text, "docx", text.count(DAMAGED))
