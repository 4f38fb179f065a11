"""Any selection against a naive recount of its documents' tokens."""

import random
from collections import Counter

import pytest
from helpers import count_ngrams, dump, joint_and_conditional, query, random_text

from zhdb import BadRequestError, NotFoundError
from zhdb.indexing import record_reading

WORDS = ["他", "她", "江湖", "山水", "说道", "师父", "少年", "风"]


def clauses(rng):
    return [rng.choices(WORDS, k=rng.randint(1, 5)) for _ in range(rng.randint(0, 4))]


def written(document):
    return "，".join(" ".join(clause) for clause in document)


@pytest.fixture
def mixed(make, write, monkeypatch):
    """A store of chapters, files and records, and each document's fields and clauses."""
    monkeypatch.setattr(record_reading, "_RECORDS_PER_BLOCK", 7)

    def mixed(seed, boundary):
        rng, corpus, known = random.Random(seed), make(segmenter="spaces", boundary=boundary), []
        for book, size in (("records", 30), ("files", 12), ("novel", 6)):
            for number in range(1, size + 1):
                heading = [["楔子", "其" + "甲乙丙丁戊己"[number - 1]]] if book == "novel" else []
                label = rng.randrange(3) if book == "records" else None
                known.append(
                    {"book": book, "number": number, "label": label, "text": heading + clauses(rng)}
                )
        records = [{"text": written(d["text"]), "label": d["label"]} for d in known[:30]]
        corpus.ingest(records, name="records")
        corpus.ingest(
            [write(f"f/{d['number']}.txt", written(d["text"]) + "。") for d in known[30:42]][::-1],
            name="files",
        )
        corpus.ingest(
            write("novel.txt", "".join(written(d["text"]) + "\n" for d in known[42:])),
            chapters="^楔子",
        )
        return corpus, known

    return mixed


def recount(known, is_chosen, unit, n, boundary):
    found = Counter()
    for at, document in enumerate(known):
        if not is_chosen(document):
            continue
        if boundary == "punctuation":
            found += count_ngrams(document["text"], unit, n)
            continue
        later = known[at + 1 :] if document["book"] == "novel" else []
        own, rest = ([w for d in ds for c in d["text"] for w in c] for ds in ([document], later))
        own, rest = (list("".join(words)) if unit == "char" else words for words in (own, rest))
        found += count_ngrams([own + rest[: n - 1]], "word", n)
    return found


@pytest.mark.parametrize("boundary", ["punctuation", "none"])
@pytest.mark.parametrize("seed", range(4))
def test_any_selection_equals_a_recount_and_groups_sum_to_the_whole(mixed, seed, boundary):
    corpus, known = mixed(seed, boundary)
    picked = tuple(random.Random(seed).sample(range(1, 9), 4))
    selections = {
        "1": lambda d: True,
        f"number IN {picked}": lambda d: d["number"] in picked,
        "label = 1 OR book = 'novel' AND number < 4": lambda d: (
            d["label"] == 1 or (d["book"] == "novel" and d["number"] < 4)
        ),
    }
    for unit, joiner in (("word", " "), ("char", "")):
        for n in (1, 2, 3, 5):
            for where, is_chosen in selections.items():
                expected = recount(known, is_chosen, unit, n, boundary)
                rows = corpus.top(n, unit, None, where=where)
                assert {r.ngram: r.count for r in rows} == {
                    joiner.join(g): c for g, c in expected.items()
                }
                row = corpus.entropy(unit, n, where=where)[-1]
                assert (row.joint, row.conditional) == pytest.approx(
                    joint_and_conditional(expected)
                )
            for by in ("label", "number % 3", "book"):
                summed = Counter()
                for row in corpus.top(n, unit, None, by=by):
                    summed[row.ngram] += row.count
                assert summed == {row.ngram: row.count for row in corpus.top(n, unit, None)}
                assert (
                    sum(r.tokens for r in corpus.entropy(unit, n, by=by) if r.n == n)
                    == summed.total()
                )
    sizes = {(d.book, d.number): d.words for d in corpus.documents()}
    assert sizes == {(d["book"], d["number"]): sum(map(len, d["text"])) for d in known}
    assert corpus.check() == []


def test_the_other_questions_see_only_the_selection(mixed):
    corpus, known = mixed(0, "punctuation")
    where, is_chosen = "number % 2 = 0", lambda d: d["number"] % 2 == 0
    inside = recount(known, is_chosen, "word", 1, "punctuation")
    outside = recount(known, lambda d: not is_chosen(d), "word", 1, "punctuation")
    for against in (None, "number % 2 = 1", "1"):
        rows = corpus.keywords(where=where, against_where=against)
        assert rows
        assert all(
            (r.count, r.reference_count) == (inside[r.word,], outside[r.word,]) for r in rows
        )
    texts = {(d["book"], d["number"]): written(d["text"]) for d in known if is_chosen(d)}
    for words in (False, True):
        found = corpus.kwic("江湖", where=where, words=words, limit=None)
        assert found.total == len(found) == inside["江湖",]
        assert all(texts[row.book, row.number][row.offset :].startswith("江湖") for row in found)
    tokens = Counter((t,) for p in corpus.paragraphs(where=where) for t in p if t.isalpha())
    assert tokens == inside
    pairs = recount(known, is_chosen, "word", 2, "punctuation")
    for row in corpus.collocations("风", where=where, window=1, min_count=1):
        assert row.count == pairs["风", row.word] + pairs[row.word, "风"]
        assert row.frequency == inside[row.word,]


def test_discover_sees_only_the_selection(examples):
    assert {row.word for row in examples.discover(where="book = '药铺' AND number > 0")} >= {"阿檀"}
    assert "阿檀" not in {row.word for row in examples.discover(where="book = '渡口'")}


def test_recounting_and_removing_a_book_of_many_parts(mixed, make):
    corpus, _ = mixed(1, "punctuation")
    corpus.rebuild(segmenter="adaptive")
    corpus.dictionary.add("风风")
    assert corpus.check() == []
    corpus.remove(["records", "files", "novel"])
    assert dump(corpus, ["word_1grams", "documents", "book_words"]) == dump(
        make(), ["word_1grams", "documents", "book_words"]
    )


@pytest.mark.parametrize(
    ("where", "kind", "said"),
    [
        ("cat = 酒店", BadRequestError, "single quotes: '酒店'"),
        ("cat = ‘酒店’", BadRequestError, "single quotes: '酒店'"),
        ("lable = 0", BadRequestError, "Did you mean label"),
        ("label = '0'", NotFoundError, "Values of label include 0"),
        ("count(*) > 1", BadRequestError, "one SQL expression"),
        ("1); DELETE FROM stored_books; --", BadRequestError, "one SQL expression"),
        ("1) OR (1", BadRequestError, "one SQL expression"),
        ("load_extension('x')", BadRequestError, "not authorized"),
        ("readfile('x')", BadRequestError, "no such function"),
        (" ", BadRequestError, "is empty"),
    ],
)
def test_a_wrong_expression_gets_a_sentence_that_helps(make, where, kind, said):
    corpus = make()
    corpus.ingest([{"text": "他来了", "cat": "酒店", "label": 0}], name="r")
    with pytest.raises(kind, match=said):
        corpus.top(where=where)


def test_documents_inherit_the_fields_of_their_book(make, write, cli):
    corpus = make(random_text(0), random_text(1))
    corpus.ingest(write("c.txt", "他来了"), meta={"author": "甲"})
    before = dump(corpus)
    assert cli("meta", "0", "year=1957", "code=007").status == 0
    corpus.meta(file=write("books.csv", "book,year,title\n1,1961,雪\nc,NA,风\n"))
    assert corpus.meta() == {
        "0": {"year": 1957, "code": "007"},
        "1": {"year": 1961, "book_title": "雪"},
        "c": {"author": "甲", "book_title": "风"},
    }
    rows = cli(
        "entropy", "--by", "year / 10 * 10", "--unit", "word", "--max-order", 1, "--format", "json"
    ).rows
    assert [row["group"] for row in rows] == [None, 1950, 1960]
    assert query(
        corpus, "SELECT book FROM documents WHERE json_extract(fields, '$.year') > 1960"
    ) == [("1",)]
    assert (
        cli("documents", "--where", "author = '甲'", "--format", "json").rows[0]["book_title"]
        == "风"
    )
    assert corpus.meta("0", "code=") == {"0": {"year": 1957}}
    assert dump(corpus) == before


def test_chapters_change_no_count_and_can_be_found_anew(make, write):
    corpus, path = make(), write("a.txt", f"{random_text(0)}\n◆一\n{random_text(1)}\n◆二\n他来了")
    corpus.ingest(path)
    before = dump(corpus)
    assert corpus.ingest(path, chapters="^◆")[0].status == "updated"
    assert [(d.number, d.title) for d in corpus.documents()] == [(0, None), (1, "◆一"), (2, "◆二")]
    assert dump(corpus) == before
    path.write_text(path.read_text("utf-8") + "\n◆三\n她去了", "utf-8")
    corpus.ingest(path)
    assert corpus.documents()[-1].title == "◆三"
