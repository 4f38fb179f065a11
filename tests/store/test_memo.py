"""A corpus keeps what it has read, and never answers from an earlier state."""

from helpers import random_text

from zhdb import Corpus
from zhdb.store import memo, parts


def test_answers_follow_another_process(make, write):
    corpus = make("江湖，江湖")
    assert [corpus.kwic("江湖", words=True).total for _ in range(3)] == [2, 2, 2]
    Corpus(corpus.path).ingest(write("texts0/0.txt", "山水，江湖"), replace=True)
    assert [corpus.kwic("江湖", words=True).total for _ in range(3)] == [1, 1, 1]


def test_only_what_fits_is_kept(make, monkeypatch):
    corpus, reads = Corpus(make(random_text(0, 500), random_text(1, 500)).path), []
    read = parts.read_stream
    monkeypatch.setattr(parts, "read_stream", lambda *given: reads.append(1) or read(*given))
    monkeypatch.setattr(memo, "_ROOM", 18_000)  # a stream has about 10,000 bytes
    answers = [corpus.collocations("江湖") for _ in range(4)]
    assert answers[0] == answers[3] != []
    assert len(reads) == 2 + 2 + 1 + 1


def test_a_random_selection_is_drawn_afresh(make):
    corpus = make()
    corpus.ingest([{"text": "江湖"}] * 200, name="records")
    drawn = [[d.number for d in corpus.documents(where="random() % 2")] for _ in range(4)]
    assert drawn[2] != drawn[3]
