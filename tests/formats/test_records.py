import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet
import pytest
from helpers import counts_in

from zhdb import BadRequestError, IngestError
from zhdb.formats import json_values

TEXTS = ["他看见了江湖，笑了。", '师父说道:"来了,去了"', "少年看山水\n她看长剑"]
RECORDS = [{"label": n, "review": text} for n, text in enumerate(TEXTS)]
CSV = 'label,review\n0,他看见了江湖，笑了。\n1,"师父说道:""来了,去了"""\n2,"少年看山水\n她看长剑"\n'
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def parquet():
    pyarrow.parquet.write_table(pa.Table.from_pylist(RECORDS), file := io.BytesIO())
    return file.getvalue()


def with_delimiter(delimiter):
    return CSV.replace(",", delimiter).replace(f"来了{delimiter}", "来了,")


FORMS = {
    "plain.csv": CSV,
    "excel.csv": ("\ufeff" + CSV.replace("\n", "\r\n")),
    "gbk.csv": CSV.encode("gbk"),
    "mac.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": with_delimiter(";"),
    "stated.csv": "sep=;\n" + with_delimiter(";"),
    "titled.csv": "外卖评论,\n,\n" + CSV + "\n\n",
    "joined.csv": CSV.replace("2,", "\ufefflabel,review\n2,"),
    "unicode.tsv": with_delimiter("\t").encode("utf-16"),
    "a.csv.gz": gzip.compress(CSV.encode()),
    "a.jsonl": LINES,
    "lines.txt": LINES,
    "a.jsonl.gz": gzip.compress(LINES.encode()),
    "array.json": json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "wrapped.json": json.dumps({"total": 3, "data": RECORDS}),
    "listed.json": json.dumps([r | {"review": r["review"].split("\n")} for r in RECORDS]),
    "a.parquet": parquet(),
    "a.parquet.gz": gzip.compress(parquet()),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_documents(make, write, monkeypatch, name):
    monkeypatch.setattr(json_values, "_PIECE", 7)
    corpus = make()
    (outcome,) = corpus.ingest(write(name, FORMS[name]))
    assert (outcome.documents, outcome.text_column) == (3, "review")
    assert [d.fields for d in corpus.documents()] == [{"label": n} for n in range(3)]
    assert counts_in(corpus, "char_2grams") == counts_in(make(*TEXTS), "char_2grams")


def test_a_table_with_no_header_and_quotes_that_mean_nothing(make, write):
    corpus = make()
    corpus.ingest(write("a.tsv", '1\t"他来了\n0\t"江湖"山水\n1\t她去了\n'))
    assert [(d.chars, d.fields) for d in corpus.documents()] == [
        (3, {"column1": 1}),
        (4, {"column1": 0}),
        (3, {"column1": 1}),
    ]


def test_a_header_may_hold_a_year_or_a_question(make, write):
    corpus = make()
    corpus.ingest(write("a.csv", "id,2019,你怎么看？\n1,3,他来了\n2,4,她去了\n"))
    assert [d.fields for d in corpus.documents()] == [{"id": 1, "2019": 3}, {"id": 2, "2019": 4}]


def test_types_clashes_and_empty_records(make, write, cli):
    corpus = make()
    said = cli(
        "ingest", write("a.csv", "title,zip,score,text\n风,010,1.5,他看见了江湖\n雪,200,NA,\n")
    ).out
    assert "2 records (1 empty)" in said
    assert "'title' is the field record_title" in said
    assert [d.fields for d in corpus.documents()] == [
        {"record_title": "风", "zip": "010", "score": 1.5},
        {"record_title": "雪", "zip": "200"},
    ]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", "q,a\n他来了,她去了\n", "--text: q, a"),
        ("a.csv", CSV + "3,他,她\n", "line 6"),
        ("a.csv", CSV + '3,"他\n4,她\n', "line 6"),
        ("a.csv", "label,review\n", "no records"),
        ("a.jsonl", LINES + '{"label": 3,\n' + LINES, "line 4"),
        ("a.json", json.dumps(RECORDS, indent=1)[:-2], "ends too soon"),
        (
            "a.jsonl",
            '{"src": "微博", "turns": [{"said": "他看见了江湖山水"}]}\n' * 2,
            "neither text",
        ),
        ("a.csv", "label\n1\n0\n", "--text: label"),
        ("a.parquet", parquet()[:-9], "Parquet"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "gzip"),
    ],
    ids=range(10),
)
def test_what_is_unclear_or_broken_is_refused(make, write, name, content, said):
    corpus = make()
    with pytest.raises(IngestError, match=said):
        corpus.ingest(write(name, content))
    assert corpus.books() == []


def test_one_slip_leaves_a_column_numeric(make, write):
    corpus, years = make(), ["1957", "１９６１", "about 1960", "#DIV/0!", "900"]
    (outcome,) = corpus.ingest(
        write("a.csv", "year,text\n" + "".join(f"{y},他来了\n" for y in years))
    )
    assert [d.fields.get("year") for d in corpus.documents()] == [
        1957,
        1961,
        "about 1960",
        None,
        900,
    ]
    assert "text in 1 of its cells" in outcome.warnings[0]


def test_a_mistyped_column_gets_the_list(make, write):
    with pytest.raises(IngestError, match="one of: label, review"):
        make().ingest(write("a.csv", CSV), text="reveiw")


def test_appending_updates_and_editing_is_refused(make, write):
    corpus = make()
    corpus.ingest(write("a.csv", CSV), meta=["site=甲"])
    assert corpus.ingest(write("a.csv", CSV + "x,他来了\n"))[0].status == "updated"
    assert corpus.documents()[-1].fields == {"site": "甲", "label": "x"}
    with pytest.raises(IngestError, match="--replace"):
        corpus.ingest(write("a.csv", CSV + "y,他来了\n"))
    assert corpus.check() == []


@pytest.mark.parametrize("segmenter", ["adaptive", "jieba"])
@pytest.mark.parametrize("boundary", ["punctuation", "none"])
def test_no_word_or_ngram_spans_two_records_or_files(make, write, segmenter, boundary):
    corpus = make(segmenter=segmenter, boundary=boundary)
    corpus.ingest(iter(["江", "", "湖"]), name="texts")
    corpus.ingest([write("第十章.txt", "水"), write("第二章.txt", "山")], name="files")
    assert counts_in(corpus, "char_2grams") == {}
    assert [(d.title, d.words) for d in corpus.documents("files")] == [("第二章", 1), ("第十章", 1)]
    assert [d.words for d in corpus.documents("texts")] == [1, 0, 1]


def test_a_new_file_updates_a_joined_book(make, write):
    corpus, folder = make(), write("f/1.txt", "他来了").parent
    corpus.ingest(folder, name="书")
    for number, status in ((2, "updated"), (3, "updated"), (3, "skipped")):
        write(f"f/{number}.txt", "她去了" * number)
        assert corpus.ingest(folder, name="书")[0].status == status
    assert [d.chars for d in corpus.documents()] == [3, 6, 9]


def test_a_mistyped_path_is_never_taken_for_a_text(make):
    for paths in (["小说.txt"], ["novles"], ["书/上册"]):
        with pytest.raises(IngestError, match="no such file"):
            make().ingest(paths, name="书")
    with pytest.raises(BadRequestError, match="name"):
        make().ingest(RECORDS)
