"""The report in a real browser, exports in other tools, and the web view."""

import csv
import json
import re
import subprocess
import urllib.parse
import urllib.request

import duckdb
import pytest
from helpers import ALL_VIEWS, ZHDB, dump, random_text

from zhdb.store import counts
from zhdb.store.views import SAVED_QUERIES


@pytest.mark.parametrize("width", [390, 1200])
def test_the_report_in_a_browser(examples, write, page, tmp_path, width):
    for number, name in enumerate(["<b>x", "$a^{$", "</svg><script>alert(1)</script>"]):
        examples.ingest(write(f"{number}.txt", random_text(number)), name=name)
    examples.report("report.html")
    events = []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(error))
    page.on("request", lambda request: events.append(request.url))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(address := (tmp_path / "report.html").as_uri())
    assert events == [address]
    assert page.locator("b, script").count() == 0
    assert page.locator("td").get_by_text("<b>x", exact=True).count() == 1
    labels = page.locator("svg text").all_text_contents()
    assert {"<b>x", "$a^{$", "渡口"} <= set(labels)
    assert page.locator("figure svg").count() == page.locator("figcaption").count() == 7
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_report_stands_alone_and_is_reproducible(examples, tmp_path):
    for name in ("a.html", "b.html"):
        examples.report(name)
    html = (tmp_path / "a.html").read_text("utf-8")
    assert html == (tmp_path / "b.html").read_text("utf-8")
    assert "http" not in html.replace("http-equiv", "")
    assert all(part in html for part in ("柳闻筝", "--segmenter adaptive", "exponent", "zhdb 0."))


def test_duckdb_gets_the_same_rows_and_entropy_from_parquet(make, monkeypatch):
    monkeypatch.setattr(counts, "_ROWS_PER_BATCH", 100)
    corpus = make(random_text(0, 300), random_text(1))
    corpus.export("out", "parquet")
    for view, rows in dump(corpus, ALL_VIEWS).items():
        assert sorted(duckdb.sql(f"FROM 'out/{view}.parquet'").fetchall(), key=repr) == rows
    for row in corpus.entropy():
        shares = (
            f"SELECT count / sum(count) OVER () AS p FROM 'out/{row.unit}_{row.n}grams.parquet'"
        )
        assert duckdb.sql(f"SELECT -sum(p * log2(p)) FROM ({shares})").fetchall()[0][
            0
        ] == pytest.approx(row.joint)


def test_csv_opens_rightly_in_a_spreadsheet(make, write):
    corpus = make()
    corpus.ingest(write("a.txt", "少年看见师父"), name='=cmd,"x"')
    books, trigrams = corpus.export("out", views=["books", "word_3grams"])
    assert trigrams.read_bytes().startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(trigrams.read_text("utf-8-sig").splitlines())) == [
        ["w1", "w2", "w3", "count"],
        ["少年", "看见", "师父", "1"],
    ]
    assert next(csv.DictReader(books.read_text("utf-8-sig").splitlines()))["name"] == '\'=cmd,"x"'


@pytest.fixture
def served(make):
    corpus = make(random_text(0, 2000), "少年看见师父")
    with subprocess.Popen(
        [*ZHDB, "serve", "--port", "0"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
            yield corpus, next(filter(None, addresses))[0] + "/zhdb"
        finally:
            server.terminate()


def test_saved_queries_answer_and_follow_an_ingest(served, write):
    corpus, address = served

    def ask(name, **parameters):
        encoded = urllib.parse.urlencode(parameters | {"_shape": "arrays"})
        with urllib.request.urlopen(f"{address}/{name}.json?{encoded}") as response:
            return json.load(response)["rows"]

    assert all(ask(name, word="少年", book="1") for name in SAVED_QUERIES)
    assert [row[-1] for row in ask("frequent_word_pairs")] == [
        r.count for r in corpus.top(2, limit=100)
    ]
    assert ask("what_follows", word="ferry") == []
    corpus.ingest(write("new.txt", "ferry boat"))
    assert ask("what_follows", word="ferry") == [["boat", 1]]


def test_the_web_view_in_a_browser(served, page):
    page.goto(served[1])
    page.click("text=A book's most frequent words")
    page.fill("input[name=book]", "1")
    page.click("input[type=submit]")
    page.wait_for_selector("td.col-word")
    assert set(page.locator("td.col-word").all_text_contents()) == {"少年", "看见", "师父"}
