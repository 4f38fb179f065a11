"""Books as people really save them."""

import io
import os
import random
import zipfile
from urllib.parse import quote

import pytest
from helpers import EXAMPLES, counts_in, dump, run_zhdb, story

from zhdb import Corpus, IngestError, ZhdbError
from zhdb.base import limits
from zhdb.formats.decoding import decode
from zhdb.formats.epub import read_epub


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "gbk", "gb18030", "utf-16", "utf-16-le", "utf-16-be", "utf-32"],
)
def test_every_encoding_and_line_ending_reads_alike(encoding, newline):
    saved = (story().replace("\n", newline) + "\x1a").encode(encoding)
    assert decode(saved).text == story()


@pytest.mark.parametrize(
    ("text", "encoding", "shown"),
    [
        ("第一回 风雪", "gbk", "gb18030"),
        ("郭靖黃蓉來到襄陽", "big5", "big5hkscs"),
        (story() + "镕〇䶮", "gb18030", "gb18030"),
        ("This header is in English.\n" * 16_000 + story(), "gbk", "gb18030"),
    ],
    ids=["gbk", "big5", "gb18030", "english header"],
)
def test_short_and_awkward_files(make, text, encoding, shown):
    corpus = make(text.encode(encoding))
    assert corpus.books()[0].encoding == shown
    assert dump(corpus) == dump(make(text))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_a_download_cut_inside_its_last_character(make, cli, write, encoding):
    corpus = make()
    result = cli("ingest", write("cut.txt", (story() + "风雪").encode(encoding)[:-1]))
    assert "left out 1 damaged character" in result.out
    assert dump(corpus) == dump(make(story() + "风"))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("damage", [b"\x81", b"\xb0", b"\xff", b"\0", b"\0" * 40])
def test_damage_never_garbles(encoding, damage):
    data = story().encode(encoding)
    for at in (*range(300, 306), len(data)):
        damaged = data[:at] + damage + data[at:]
        try:
            decoded = decode(damaged)
        except ZhdbError as error:
            assert "--encoding" in str(error)
            decoded = decode(damaged, encoding)
        assert decoded.damaged
        assert all(piece in story() for piece in decoded.text.split("\ufffd"))
        assert decoded.text.count("柳闻筝") >= story().count("柳闻筝") - 2


def test_heavy_padding_is_read_once_the_encoding_is_named():
    assert decode(story().encode("gbk") + bytes(50_000), "gbk") == (story(), "gb18030", 50_000, 0)


def test_a_wrong_or_unknown_encoding_is_refused(make):
    with pytest.raises(IngestError, match="another --encoding"):
        make().ingest(EXAMPLES / "药铺.txt", encoding="utf-8")
    for name in ("klingon", "base64"):
        with pytest.raises(ZhdbError, match="no encoding"):
            make().ingest(EXAMPLES, encoding=name)


def test_private_use_characters_are_reported_and_not_counted(make, write):
    corpus = make()
    assert corpus.ingest(write("a.txt", "山\ue000水"))[0].private_use == 1
    assert counts_in(corpus, "char_2grams") == {}


def test_a_folder_as_it_comes(cli, write, tmp_path):
    names = ["BOOK", "a b%20?#", "[bold]x", "=1+1", "it's"]
    for number, name in enumerate(names):
        write(f"in/{number % 2}/{name}.{'TXT' if number == 0 else 'txt'}", f"江湖{number}")
    for name in (".DS_Store", "._x.txt", "cover.jpg", ".git/x.txt", "__MACOSX/y.txt"):
        write(f"in/{name}", b"\0\xff\x01")
    (tmp_path / "in" / "loop").symlink_to(tmp_path / "in")
    store = write("a %41?x=1#[bold]/keep", "").with_name("s %20?#.db")
    result = cli("ingest", "in", "--db", store)
    assert result.status == 0
    assert "cover.jpg" in result.err
    assert [book.name for book in Corpus(store).books()] == sorted(names)
    assert all(name in cli("books", "--db", store).out for name in names)
    assert sorted(path.name for path in store.parent.iterdir()) == ["keep", store.name]


def test_a_file_name_that_is_not_utf8(make, write):
    corpus = make()
    try:
        path = write(os.fsdecode("江湖".encode("gbk") + b".txt"), "山水")
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only Unicode names")
    assert corpus.ingest(path)[0].name == r"\xbd\xad\xba\xfe"


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_what_is_not_text_is_refused_and_the_rest_go_in(make, cli, write, encoding):
    corpus = make()
    write("in/pdf.txt", "%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n" * 40)
    write("in/zip.txt", zipped({"a.txt": story()}))
    write("in/store.txt", corpus.path.read_bytes())
    write("in/good.txt", story())
    result = cli("ingest", "in", "missing.txt", *(["--encoding", encoding] if encoding else []))
    assert result.status == 1
    assert result.err.count("it is not text") == 3
    assert "missing.txt: there is no such file" in result.err
    assert [book.name for book in corpus.books()] == ["good"]


def test_a_mistyped_path_creates_no_store(cli, tmp_path):
    assert cli("ingest", "nowhere").status == 1
    assert not list(tmp_path.iterdir())


def test_standard_input(make):
    corpus = make()
    assert run_zhdb("ingest", "-", "--name", "piped", input=story().encode("gbk")).returncode == 0
    assert dump(corpus) == dump(make(story()))


def epub(pages, spine, more_items="", before_spine=""):
    items = more_items + "".join(
        f'<item id="{n}" href="{quote(n)}.xhtml" media-type="application/xhtml+xml"/>'
        for n in pages
    )
    order = before_spine + "".join(f'<itemref idref="{name}"/>' for name in spine)
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": "<container "
            'xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="a.opf" media-type="application/oebps-package+xml"/>'
            "</rootfiles></container>",
            "a.opf": '<package xmlns="http://www.idpf.org/2007/opf" version="3.0">'
            '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>t</dc:title></metadata>'
            f"<manifest>{items}</manifest><spine>{order}</spine></package>",
            **{f"{name}.xhtml": page for name, page in pages.items()},
        }
    )


def test_an_epub_is_read_in_spine_order():
    pages = {
        "a": '<?xml version="1.0" encoding="utf-8"?><html><head><title/><style>p{}</style></head>'
        "<body><h1>后</h1>"
        "<p>江<b>湖</b>\n  夜<ruby>雨<rt>yǔ</rt></ruby><br/>old\nferry &amp; co</p>"
        "<script>no()</script><!-- no --><pre>山\n水</pre></body></html>",
        "b": "<html><head><title>书名</title></head><body><p>先</p></body></html>",
        "unread": "<p>附录</p>",
    }
    assert read_epub(epub(pages, "ba")).text == "先\n\n后\n江湖夜雨\nold ferry & co\n山\n水"


@pytest.mark.parametrize(
    "book",
    [
        epub({"a": "<p>华山</p>"}, "a", before_spine="<!-- the cover is left out -->"),
        epub({"第 1%章": "<p>华山</p>"}, ["第 1%章"]),
        epub({"a": "<p>华山</p>"}, "a", '<item id="s" href="https://example.org/a.mp3"/>'),
        epub({"a": "<p>华山</p>"}, "a", '<item id="f" href="lost.otf" media-type="font/otf"/>'),
        epub(
            {
                "a": "<p>华山</p>",
                "n": '<nav epub:type="toc frontmatter"><ol><li>目录</li></ol></nav>',
            },
            ["nav", "a"],
            '<item id="nav" href="n.xhtml" properties="nav" media-type="application/xhtml+xml"/>',
        ),
    ],
    ids=["comment", "percent-encoded", "remote audio", "missing font", "toc frontmatter"],
)
def test_any_valid_epub_is_read(book):
    assert read_epub(book).text == "华山"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p><![CDATA[他们离开了<华山>。]]></p>", "他们离开了<华山>。"),
        ("<header>上</header><main>中</main><footer>下</footer>", "上\n中\n下"),
        ('<p>离<a epub:type="noteref" href="#n">23</a>开</p>', "离开"),
        ('<p>离<sup><a href="notes.xhtml#n">[2]</a></sup>开，m<sup>2</sup></p>', "离开，m2"),
        ('<p>离<span role="doc-pagebreak">23</span>开</p>', "离开"),
        ('<p>离<span ops:type="pagebreak" title="23"/>开<br/>了</p>', "离开\n了"),
        ("<h:p>江<h:b>湖</h:b></h:p><h:script>no()</h:script><h:p>山</h:p>", "江湖\n山"),
        ("<p>江&nbsp;湖<p>山 & 水", "江\xa0湖\n山 & 水"),
    ],
)
def test_an_epub_page_breaks_only_between_blocks(body, text):
    page = f'<html xmlns:h="http://www.w3.org/1999/xhtml"><body>{body}</body></html>'
    assert read_epub(epub({"a": page}, "a")).text == text


def test_a_broken_or_locked_epub_is_refused(make, write):
    locked = epub({"a": random.Random(0).randbytes(3000)}, "a")
    for data, reason in ((b"PK\3\4", "not a readable EPUB"), (locked, "DRM")):
        with pytest.raises(IngestError, match=reason):
            make().ingest(write("a.epub", data))


def test_input_past_a_limit_is_refused_under_a_memory_cap(make, tmp_path):
    resource = pytest.importorskip("resource")
    make("山水")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(40 * 1024 * limits.MIB)
    with (
        zipfile.ZipFile("bomb.epub", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.xhtml", "w") as member,
    ):
        for _ in range(limits.UNPACKED_BYTES // limits.MIB + 1):
            member.write(bytes(limits.MIB))

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (500 * limits.MIB,) * 2)

    result = run_zhdb("ingest", "huge.txt", "bomb.epub", preexec_fn=cap, text=True)
    assert result.returncode == 1
    assert "huge.txt: it is over the limit of 256 MiB" in result.stderr
    assert "bomb.epub: it unpacks to over the limit of 512 MiB" in result.stderr


def test_arbitrary_bytes_give_a_book_or_a_refusal(make, write):
    rng, corpus = random.Random(0), make()
    seeds = [story()[:200].encode(e) for e in ("utf-8", "gbk", "utf-16")] + [b" \n\t\r\x0b\x1c a"]
    for number in range(300):
        is_epub = number % 5 == 0
        data = bytearray(epub({"a": story()[:99]}, "a") if is_epub else rng.choice(seeds))
        for _ in range(rng.randint(0, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 400])] = rng.randbytes(rng.choice([0, 1, 2, 30]))
        write(f"in/{number}.{'epub' if is_epub else 'txt'}", bytes(data))
    for encoding in (None, "gbk", "utf-16", "utf-7"):
        with pytest.raises(IngestError) as refused:
            corpus.ingest("in", encoding=encoding, replace=True)
        assert len(refused.value.outcomes) == 300
    assert len(corpus.books()) > 50
    assert corpus.check() == []
