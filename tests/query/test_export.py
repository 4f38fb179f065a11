"""Exports, read by other tools."""

import csv

import duckdb
import pytest
from helpers import ALL_VIEWS, dump, random_text

from zhdb.store import counts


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
