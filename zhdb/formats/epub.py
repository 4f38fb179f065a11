"""An EPUB's text, in reading order."""

import posixpath
import zipfile
from urllib.parse import unquote

from lxml import etree

from zhdb.base import limits
from zhdb.errors import BadRequestError
from zhdb.formats.archives import opened, require_within
from zhdb.formats.decoding import DAMAGED, Decoded, decode
from zhdb.formats.html import page_text


def read_epub(data: bytes) -> Decoded:
    with opened(data, "EPUB") as archive:
        members = [archive.getinfo(name) for name in _page_names(archive)]
        require_within(members, limits.BOOK_BYTES)
        pages = (archive.read(member) for member in members)
        text = "\n\n".join(_read_page(page) for page in pages if page.strip())
    return Decoded(text, "epub", text.count(DAMAGED))


def _page_names(archive: zipfile.ZipFile) -> list[str]:
    """The spine's pages, less the navigation page. No other file of the book is opened."""
    rootfile = _read_xml(archive, "META-INF/container.xml").find(".//{*}rootfile[@full-path]")
    if rootfile is None:
        raise ValueError("it names no package file")
    package_name = _member_name(archive, "", rootfile.get("full-path"))
    package = _read_xml(archive, package_name)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    spine = dict.fromkeys(entry.get("idref") for entry in package.iterfind("{*}spine/{*}itemref"))
    return [
        _member_name(archive, posixpath.dirname(package_name), item.get("href", ""))
        for item in (items[name] for name in spine)
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    ]


def _member_name(archive: zipfile.ZipFile, folder: str, href: str) -> str:
    """An href should be percent-encoded, but some books give the file's name as it stands."""
    decoded, as_given = (
        posixpath.normpath(posixpath.join(folder, name)).lstrip("/")
        for name in (unquote(href.partition("#")[0]), href)
    )
    return decoded if decoded in archive.NameToInfo else as_given


def _read_xml(archive: zipfile.ZipFile, name: str) -> etree._Element:
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    root = etree.fromstring(archive.read(name).lstrip(), parser)
    if root is None:
        raise ValueError(f"{name} is not XML")
    return root


def _read_page(page: bytes) -> str:
    try:
        markup = decode(page).text
    except BadRequestError:
        raise BadRequestError(
            "a page of it is damaged or locked by DRM; save it as plain text"
        ) from None
    return page_text(markup)
