"""`train` and the trained segmenter."""

import pytest
from helpers import DATA, FICTION, counts_in, dump, needs_data, query, story

from zhdb import ConflictError, Corpus
from zhdb.formats.gold import read_gold


def by_character(text):
    return "\n".join(" ".join("".join(line.split())) for line in text.split("\n"))


def test_it_learns_a_standard_and_recounts(make, cli, write):
    corpus = make(story("雪信"), tiny=False)
    result = cli("train", write("gold.txt", by_character(story())))
    assert "--segmenter trained" in result.out
    (book,) = corpus.books()
    assert book.words > 0.98 * book.chars
    assert corpus.segment("他们离开了华山") == list("他们离开了华山")
    assert corpus.check() == []


def test_the_same_gold_gives_the_same_model_and_counts_in_any_order(make, write):
    first, second = make(story(), tiny=False), make(tiny=False)
    first.train(write("other.txt", by_character(story())))
    for corpus in (first, second):
        corpus.train(FICTION)
    second.ingest(write("a.txt", story()))
    assert query(first, "SELECT * FROM trained_model") == query(
        second, "SELECT * FROM trained_model"
    )
    assert dump(first) == dump(second)
    second.rebuild()
    assert dump(first) == dump(second)


def test_it_reads_the_dictionary_and_each_books_names(make, write):
    corpus = make(story(), tiny=False)
    corpus.train(FICTION)
    assert counts_in(corpus, "word_1grams")["柳闻筝",] == story().count("柳闻筝")
    corpus.train(write("gold.txt", by_character(story())))
    corpus.dictionary.add("青石科技")
    assert corpus.segment("去青石科技园，3.14。") == ["去", "青石科技", "园", "，", "3.14", "。"]


def test_it_must_be_trained_first(make, write):
    corpus = make("江湖")
    for call in (lambda: corpus.rebuild(segmenter="trained"), lambda: corpus.segmenter("trained")):
        with pytest.raises(ConflictError, match="zhdb train"):
            call()
    assert corpus.settings().segmenter == "adaptive"
    assert "trained" not in [row.segmenter for row in corpus.evaluate(FICTION)]
    assert Corpus("new.sqlite").train(FICTION).sentences == 40
    assert Corpus("new.sqlite").evaluate(FICTION)[0].segmenter == "trained"


@needs_data
@pytest.mark.parametrize(("name", "least"), [("zh_gsdsimp", 0.92), ("lzh_kyoto", 0.96)])
def test_f1_on_sentences_that_it_has_not_seen(make, write, name, least):
    lines = [" ".join(s.words) for s in read_gold(DATA / "gold" / f"{name}-ud-dev.conllu")]
    corpus = make(tiny=False)
    corpus.train(write("train", "\n".join(line for n, line in enumerate(lines) if n // 10 % 5)))
    test = write("test", "\n".join(line for n, line in enumerate(lines) if not n // 10 % 5))
    assert corpus.evaluate(test, "trained", learn=True)[0].f1 > least
