"""Random histories of edits, against a recount with `Counter`."""

import random
from collections import Counter

import numpy as np
import pytest
from helpers import (
    TINY,
    clauses_of,
    count_ngrams,
    counts_in,
    dump,
    joint_and_conditional,
    query,
    random_text,
)

from zhdb import ZhdbError
from zhdb.base import limits
from zhdb.indexing import ingest as ingesting
from zhdb.indexing import writer as writing
from zhdb.segment.registry import SEGMENTERS
from zhdb.stats import ngrams
from zhdb.store.compiled import compile_stored
from zhdb.store.connection import Store
from zhdb.store.state import read_state
from zhdb.text.characters import to_points

NEW_WORDS = ["沈青梧", "青梧", "雪夜", "笑道", "的江", "来了", "看山水"]


def reference_cutter(corpus, jieba_with, write):
    """jieba itself for `jieba`; for the others, a segmenter compiled afresh from the entries."""
    name = corpus.settings().segmenter
    if name == "jieba":
        return jieba_with(write("exported.dict", "".join(corpus.dictionary.lines()))).lcut
    with Store(corpus.path).reading() as connection:
        segmenter = SEGMENTERS[name](compile_stored(connection, read_state(connection)))

    def cut(text):
        tokens, _ = segmenter.segment_book(to_points(text))
        return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]

    return cut


def assert_equals_recount(corpus, texts, cut):
    if corpus.settings().boundary == "none":
        texts = {name: "".join(filter(str.isalpha, text)) for name, text in texts.items()}
    by_book = {name: clauses_of(cut(text)) for name, text in texts.items()}
    clauses = [clause for book in by_book.values() for clause in book]
    for unit in ("word", "char"):
        for n in (1, 2, 3):
            assert counts_in(corpus, f"{unit}_{n}grams") == count_ngrams(clauses, unit, n)
    for row in corpus.entropy() + corpus.entropy(max_order=5) + corpus.entropy(by_book=True):
        expected = count_ngrams(by_book.get(row.book, clauses), row.unit, row.n)
        once = sum(count == 1 for count in expected.values())
        assert (row.tokens, row.types, row.singletons) == (expected.total(), len(expected), once)
        assert (row.joint, row.conditional) == pytest.approx(joint_and_conditional(expected))
    book_words = Counter((name, w) for name, book in by_book.items() for c in book for w in c)
    assert counts_in(corpus, "book_words") == book_words
    assert {book.name: (book.chars, book.words) for book in corpus.books()} == {
        name: tuple(count_ngrams(book, unit, 1).total() for unit in ("char", "word"))
        for name, book in by_book.items()
    }
    unigrams = count_ngrams(clauses, "word", 1)
    for word, count in query(corpus, "SELECT word, corpus_count FROM dictionary"):
        assert count == unigrams[word,]


@pytest.mark.parametrize(
    ("seed", "settings"),
    list(
        enumerate([{}, {}, {"segmenter": "jieba"}, {"preset": "classic"}, {"segmenter": "maxprob"}])
    ),
)
def test_any_history_equals_a_recount(make, write, jieba_with, seed, settings):
    rng, corpus, texts = random.Random(seed), make(**settings), {}
    for step in range(24):
        name, action = rng.choice("abcd"), rng.random()
        if action < 0.5:
            more = random_text(rng.random(), rng.randint(1, 80))
            texts[name] = texts.get(name, "") + more if action < 0.25 else more
            corpus.ingest(write(f"{name}.txt", texts[name]), replace=action >= 0.25)
        elif action < 0.65 and name in texts:
            corpus.remove(name)
            del texts[name]
        elif action < 0.85:
            corpus.dictionary.add(rng.choice(NEW_WORDS), rng.choice([None, 1, 40, 900]))
        else:
            word = rng.choice([word for word in TINY if len(word) > 1] + NEW_WORDS)
            corpus.dictionary.add(word)
            corpus.dictionary.remove(word)
        if step % 4 == 3:
            assert_equals_recount(corpus, texts, reference_cutter(corpus, jieba_with, write))
    assert corpus.check() == []


def test_the_sizes_of_batches_change_nothing(make, monkeypatch):
    texts = [random_text(seed) for seed in range(6)]
    expected = dump(make(*texts))
    monkeypatch.setattr(ngrams, "_TOKENS_PER_SORT", 300)
    monkeypatch.setattr(ngrams, "_TOKENS_PER_STEP", 50)
    monkeypatch.setattr(writing, "_MOST_PENDING_TOKENS", 400)
    monkeypatch.setattr(ingesting, "_BYTES_PER_TRANSACTION", 4000)
    corpus = make(*texts, random_text(6))
    corpus.remove("6")
    assert dump(corpus) == expected
    corpus.rebuild()
    assert dump(corpus) == expected
    assert corpus.check() == []


def test_three_ids_that_overflow_one_key_are_still_counted():
    ids = np.arange(1, 2**21 + 6, dtype=np.uint32)
    stream = np.concatenate([ids, [0], ids[-3:], [0]]).astype(np.uint32)
    trigrams = [change for change in ngrams.count_changes([stream], []) if len(change.tokens) == 3]
    tokens = np.concatenate([change.tokens for change in trigrams], axis=1)
    counts = np.concatenate([change.values[0] for change in trigrams])
    assert np.array_equal(tokens, [ids[:-2], ids[1:-1], ids[2:]])
    assert counts[-1] == 2
    assert np.all(counts[:-1] == 1)


def test_ids_up_to_the_limit_fit_the_keys(make, write):
    corpus = make()
    query(corpus, "INSERT INTO vocabulary VALUES (?, 'placeholder')", limits.VOCABULARY - 3)
    corpus.ingest(write("a.txt", "少年看见师父"))
    assert counts_in(corpus, "word_3grams") == {("少年", "看见", "师父"): 1}
    assert query(corpus, "SELECT w2 FROM word_2grams WHERE w1 = '看见'") == [("师父",)]
    with pytest.raises(ZhdbError, match="limit of 100,000,000 words"):
        corpus.ingest(write("b.txt", "江湖"))
    assert len(corpus.books()) == 1


@pytest.mark.parametrize("seed", range(3))
def test_trigrams_move_between_blocks_and_rows_in_both_directions(make, write, seed):
    rng, corpus, texts, moves = random.Random(seed), make(segmenter="spaces"), {}, set()
    words, before = [f"{a}{b}" for a in "甲乙丙" for b in "子丑寅卯辰巳"], Counter()
    for step in range(14):
        if len(texts) > 1 and rng.random() < 0.45:
            corpus.remove(name := rng.choice(sorted(texts)))
            del texts[name]
        else:
            some = rng.sample(words, rng.randint(3, len(words)))
            texts[str(step)] = rng.choices(some, k=rng.choice([5, 300, 3000]))
            corpus.ingest(write(f"{step}.txt", " ".join(texts[str(step)])))
        after = count_ngrams(list(texts.values()), "word", 3)
        moves |= {(min(before[gram], 2), min(after[gram], 2)) for gram in before | after}
        for unit in ("word", "char"):
            expected = count_ngrams(list(texts.values()), unit, 3)
            assert sorted(query(corpus, f"SELECT * FROM {unit}_3grams")) == sorted(
                (*gram, count) for gram, count in expected.items()
            )
        for places in ([0], [1], [2], [0, 1], [0, 2], [0, 1, 2]):  # each has a plan of its own
            sought = rng.choice(sorted(after))
            where = " AND ".join(f"w{place + 1} = '{sought[place]}'" for place in places)
            assert counts_in(corpus, f"word_3grams WHERE {where}") == {
                gram: n for gram, n in after.items() if all(gram[p] == sought[p] for p in places)
            }
        assert query(corpus, "SELECT count(*) FROM word_counts_3 WHERE count < 2") == [(0,)]
        before = after
    assert moves >= {(0, 1), (1, 2), (2, 1), (1, 0), (0, 2), (2, 0)}
    assert corpus.check() == []
    corpus.remove(list(texts))
    assert query(corpus, "SELECT count(*) FROM word_singles_3") == [(0,)]
