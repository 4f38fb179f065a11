"""What people run instead of zhdb: python peers.py KIND OUTPUT FILE...

nltk, duckdb and sqlite do the classic preset's work, and print [unit, n, tokens, types, joint].
segment writes a file's lines with spaces between rjieba's tokens.
"""

import json
import re
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chardet
import numpy as np

Counted = Iterator[tuple[str, int, Any]]  # unit, order and the array of counts

_ROWS_PER_INSERT = 500


def read(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(chardet.detect(data)["encoding"] or "utf-8", "replace")


def with_nltk(books: list[str], _: Path) -> Counted:
    """Words only, and nothing is kept."""
    import jieba
    from nltk import FreqDist, ngrams

    segmented = list(map(jieba.lcut, books))
    for n in (1, 2, 3):
        seen = FreqDist(ngram for words in segmented for ngram in ngrams(words, n))
        yield "word", n, np.fromiter(seen.values(), np.int64)


def _grouped(books: list[str], database: Any) -> Iterator[tuple[str, int, str]]:
    """A DuckDB query for each table of counts. The words' text goes into `vocabulary`."""
    import pyarrow as pa
    import rjieba

    words = pa.chunked_array([pa.array(rjieba.cut(book), pa.string()) for book in books])
    encoded = words.dictionary_encode()
    database.from_arrow(pa.table({"word": encoded.chunks[-1].dictionary})).create("vocabulary")
    word_ids = [chunk.indices for chunk in encoded.chunks]
    code_points = [pa.array(np.frombuffer(book.encode("utf-32-le"), np.int32)) for book in books]
    for unit, streams in (("word", word_ids), ("char", code_points)):
        for n in (1, 2, 3):
            places = {
                f"place{k}": pa.chunked_array([s.slice(k, max(len(s) - n + 1, 0)) for s in streams])
                for k in range(n)
            }
            database.register("uses", pa.table(places))
            yield unit, n, "SELECT *, count(*)::INTEGER AS total FROM uses GROUP BY ALL"


def into_duckdb(books: list[str], output: Path) -> Counted:
    import duckdb

    with duckdb.connect(output) as database:
        for unit, n, query in _grouped(books, database):
            database.execute(f"CREATE TABLE {unit}_{n} AS {query}")
            yield unit, n, database.table(f"{unit}_{n}").select("total").fetchnumpy()["total"]


def into_sqlite(books: list[str], output: Path) -> Counted:
    import duckdb

    database, store = duckdb.connect(), sqlite3.connect(output)
    store.execute("PRAGMA page_size = 16384")
    for unit, n, query in _grouped(books, database):
        columns = database.sql(f"{query} ORDER BY ALL").fetchnumpy()
        *key, _ = columns
        definition = f"{' INTEGER, '.join(columns)} INTEGER, PRIMARY KEY ({', '.join(key)})"
        store.execute(f"CREATE TABLE {unit}_{n} ({definition}) WITHOUT ROWID")
        values, step = np.stack(list(columns.values()), 1).ravel(), _ROWS_PER_INSERT * (n + 1)
        for batch in np.split(values, range(step, len(values), step)):
            rows = ",".join([f"({'?,' * n}?)"] * (len(batch) // (n + 1)))
            store.execute(f"INSERT INTO {unit}_{n} VALUES {rows}", batch.tolist())
        yield unit, n, columns["total"]
    store.execute("CREATE TABLE vocabulary (word TEXT)")
    store.executemany("INSERT INTO vocabulary VALUES (?)", database.table("vocabulary").fetchall())
    store.commit()


def segment(path: Path) -> None:
    import rjieba

    with path.open(encoding="utf-8") as lines:
        sys.stdout.writelines(" ".join(rjieba.cut(line.strip())) + "\n" for line in lines)


def main(kind: str, output: str, *files: str) -> None:
    if kind == "segment":
        segment(Path(files[0]))
        return
    books = ["".join(re.findall("[\u4e00-\u9fa5]+", read(Path(file)))) for file in files]
    count = {"nltk": with_nltk, "duckdb": into_duckdb, "sqlite": into_sqlite}[kind]
    for unit, n, counts in count(books, Path(output)):
        tokens = int(counts.sum())
        joint = np.log2(tokens) - float(counts @ np.log2(counts)) / tokens
        print(json.dumps([unit, n, tokens, len(counts), joint]))


if __name__ == "__main__":
    main(*sys.argv[1:])
