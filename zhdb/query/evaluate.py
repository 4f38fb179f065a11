"""`evaluate`: segmenters scored against gold data."""

from collections.abc import Sequence

from sqlalchemy import Connection

from zhdb.rows import Evaluation
from zhdb.segment.evaluation import Sentence, score
from zhdb.segment.registry import SEGMENTERS, comparable
from zhdb.store.compiled import load_segmenter, load_tables
from zhdb.store.state import read_state
from zhdb.text.characters import to_points


def evaluate(
    connection: Connection, sentences: list[Sentence], names: Sequence[str] | None, learn: bool
) -> list[Evaluation]:
    text = "\n".join(sentence.text for sentence in sentences)
    gold = [word for sentence in sentences for word in sentence.words]
    state = read_state(connection)
    tables = load_tables(connection, state)
    own_first = sorted(comparable(tables), key=lambda name: name != state.settings.segmenter)
    rows = []
    for name in dict.fromkeys(names or own_first):
        if learn:
            spans, _ = SEGMENTERS[name](tables).segment_book(to_points(text))
            tokens = [text[a:b] for a, b in zip(spans.starts, spans.ends, strict=True)]
        else:
            tokens = load_segmenter(connection, tables, name).cut(text)
        rows.append(score(name, tokens, gold, tables.lexicon))
    return rows
