"""Books in other formats and encodings: only their text is counted, or they are refused."""

import gzip
import io

import docx
import pytest
from helpers import dump, story

from zhdb import IngestError
from zhdb.formats.decoding import decode
from zhdb.formats.gold import read_gold
from zhdb.text.script import simplify

TEXT = "第一章\n她坐在窗下……\n少年看见师父"


def word_document():
    document = docx.Document()
    document.add_heading("第一章")
    paragraph = document.add_paragraph("她坐")
    paragraph.add_run("在窗下……").bold = True
    document.add_table(1, 1).cell(0, 0).text = "少年看见师父"
    document.save(data := io.BytesIO())
    return data.getvalue()


HTML = (
    "<!DOCTYPE html><html><head><title>站名</title><script>var a</script></head>"
    "<body><h1>第一章</h1>"
    '<p class="text">&nbsp;她坐在<b>窗</b>下&hellip;&hellip;</p>少年看见师父</body></html>'
)
SRT = (
    "1\n00:00:01,000 --> 00:00:02,000\n第一章\n\n"
    "2\n00:00:03,000 --> 00:00:04,500\n<i>她坐在窗下……</i>\n{\\an8}少年看见师父\n"
)
FILES = {
    "tags.txt": '第一章<br/>\n<p class="text">&nbsp;她坐在<font color=red>窗</font>'
    "下&hellip;</p>[b]少年[/b]看见师父",
    "a.html": HTML,
    "gbk.HTM": HTML.encode("gbk"),
    "page.txt": HTML,
    "a.md": "---\ntitle: x\n---\n# 第一章\n\n<!-- no -->\n> 她坐在**窗**下……\n[少年](http://a.b/c)看见师父![图](a.png)",
    "a.docx": word_document(),
    "a.srt": SRT,
    "cues.txt": SRT,
    "a.vtt": "WEBVTT\n\n" + SRT.replace(",", "."),
    "a.txt": TEXT,
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_only_the_text_is_counted(make, write, name, zipped):
    data = FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()
    corpus = make()
    (outcome,) = corpus.ingest(
        write(f"{name}.gz", gzip.compress(data)) if zipped else write(name, data)
    )
    assert outcome.name == name.partition(".")[0]
    assert bool(outcome.markup) == (name not in ("a.txt", "a.docx"))
    assert dump(corpus) == dump(make(TEXT))


def test_brackets_that_are_no_markup_stay(make):
    corpus = make("读<论语>，a<b and c>d，AT&T; x")
    assert corpus.kwic("<论语>，a<b and c>d，AT&T;").total == 1


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.rtf", r"{\rtf1\ansi \'a3\'ac}", "plain text"),
        ("rtf.txt", r"{\rtf1\ansi \'a3\'ac}", "plain text"),
        ("a.tex", r"\section{江湖}", "markup"),
        ("xml.txt", '<?xml version="1.0"?><book>江湖</book>', "plain text"),
        ("a.docx", b"PK\3\4", "not a readable Word"),
        ("a.txt.gz", gzip.compress(story().encode())[:-30], "gzip stream is damaged"),
    ],
)
def test_what_cannot_be_read_is_refused(make, write, name, content, reason):
    with pytest.raises(IngestError, match=reason):
        make().ingest(write(name, content))


def test_a_folder_yields_other_formats_only_when_asked(make, cli, write):
    corpus = make()
    for name, text in {
        "a.txt": "山",
        "b.md": "# 水",
        "sub/c.MD": "江",
        "_index.md": "---\na: b\n---",
    }.items():
        write(f"in/{name}", text)
    assert "--include" in cli("ingest", "in").err
    result = cli("ingest", "in", "--include", "*.md")
    assert (result.status, [book.name for book in corpus.books()]) == (0, ["a", "b", "c"])
    assert "_index.md: it holds only markup" in result.out


BIG5 = "他們離開華山，來到襄陽城外，只見江邊有一個老人在釣魚。\n" * 40
KOREAN = "대한민국의 수도는 서울이며 한강이 도시를 가로질러 흐른다."
JAPANESE = "川のそばに小さな店があり、毎朝たくさんの人が集まります。"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (KOREAN, "cp949"),
        (JAPANESE, "euc_jp"),
        (JAPANESE, "shift_jis"),
        (story(), "utf-32-le"),
        (story(), "utf-32-be"),
    ],
    ids=lambda value: value[:9],
)
def test_other_encodings_are_read_rightly(text, encoding):
    assert decode(text.encode(encoding)).text == text


def test_a_euro_sign_never_makes_garbage(make, write):
    corpus = make()
    gbk = simplify(BIG5).encode("gbk")
    for name, data in (("cp950", f"{BIG5}€{BIG5}".encode("cp950")), ("gbk", gbk + b"\x80" + gbk)):
        with pytest.raises(IngestError, match="--encoding"):
            corpus.ingest(write(f"{name}.txt", data))
        corpus.ingest(f"{name}.txt", encoding=name)
    assert (corpus.kwic("華山").total, corpus.kwic("华山").total) == (80, 80)


def test_a_named_encoding_does_not_garble_the_other_files_of_a_folder(make, write):
    for encoding, text in (
        ("gbk", story()),
        ("utf-8", story("雪信")),
        ("big5", BIG5),
        ("utf-16", BIG5 * 2),
    ):
        write(f"in/{encoding}.txt", text.encode(encoding))
    write("in/ascii.txt", "plain English")
    with pytest.raises(IngestError, match="it is big5hkscs, not gb18030") as refused:
        make().ingest("in", encoding="gb18030")
    assert [outcome.name for outcome in refused.value.outcomes if outcome.name] == ["ascii", "gbk"]


def test_utf16_with_no_mark_and_no_ascii_needs_its_name():
    assert decode("他们离开了华山".encode("utf-16-le"), "utf-16-le").text == "他们离开了华山"


def conllu(*rows):
    return "".join(f"{i}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for i, form, misc in rows)


@pytest.mark.parametrize(
    "gold",
    [
        "他们/r 离开/v 了/u",
        "他们_PN  离开_VV  了_AS",
        conllu(
            ("1-2", "他们离开", "SpaceAfter=No"),
            (1, "他们", "_"),
            (2, "离开", "_"),
            (2.1, "去", "_"),
            (3, "了", "_"),
        ),
    ],
)
def test_gold_gives_the_surface_text_and_its_words(write, gold):
    assert read_gold(write("gold", gold)) == [("他们离开了", ["他们", "离开", "了"])]
