"""Whatever happens to a folder between runs, no text that a run vouched for is lost."""

import random
from pathlib import Path

import pytest
from helpers import query, random_text

from zhdb import IngestError
from zhdb.indexing import ingest


def stored_texts(corpus):
    return {
        "".join("".join(tokens) for tokens in corpus.paragraphs(book.name))
        for book in corpus.books()
    }


def test_renumbered_chapters(make, write):
    corpus = make()
    corpus.ingest([write("in/1.txt", "甲"), write("in/2.txt", "乙")])
    Path("in/2.txt").replace("in/1.txt")
    write("in/2.txt", "丙")
    assert [outcome.status for outcome in corpus.ingest("in", replace=True)] == ["replaced"] * 2
    assert query(corpus, "SELECT book, word FROM book_words ORDER BY book") == [
        ("1", "乙"),
        ("2", "丙"),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_every_text_that_was_added_or_skipped_is_stored(make, write, monkeypatch, seed):
    rng, corpus = random.Random(seed), make()
    monkeypatch.setattr(ingest, "_BYTES_PER_TRANSACTION", rng.choice([1, 200, 10**6]))
    files = {}
    for _ in range(12):
        for _ in range(rng.randint(1, 4)):
            a, b = (f"in/{n}.txt" for n in rng.sample(range(5), 2))
            fresh = "".join(random_text(rng.random(), 3).split())
            change = rng.choice(["rename", "swap", "copy", "extend", "rewrite", "empty"])
            if change in ("rename", "copy") and a in files:
                files[b] = files.pop(a) if change == "rename" else files[a]
            elif change == "swap" and a in files and b in files:
                files[a], files[b] = files[b], files[a]
            else:
                files[a] = {"extend": files.get(a, "") + fresh, "empty": "……"}.get(change, fresh)
        for path in Path().glob("in/*"):
            path.unlink()
        for name, text in files.items():
            write(name, text)
        before, replace = stored_texts(corpus), rng.random() < 0.5
        try:
            outcomes = corpus.ingest("in", replace=replace)
        except IngestError as error:
            outcomes = error.outcomes
        after = stored_texts(corpus)
        assert len(outcomes) == len(files)
        assert {files[o.source] for o in outcomes if o.status != "failed"} <= after
        assert replace or all(any(new.startswith(old) for new in after) for old in before)
    assert corpus.check() == []
