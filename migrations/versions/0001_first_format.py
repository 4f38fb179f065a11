"""The first store format."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# Each join is stated in both directions, from the packed key to the ids and from the ids to a range
# of keys, so that SQLite can use an index whichever tokens a query names.
_VIEWS = {
    "books": "SELECT name, chars, words, encoding, damaged, path FROM stored_books",
    "book_words": """
        SELECT b.name AS book, v.text AS word, c.count FROM stored_books b
        JOIN book_word_counts c ON c.book_id = b.id
        JOIN vocabulary v ON v.id = c.word_id""",
    "dictionary": """
        SELECT e.word, e.frequency, e.pos, e.source, coalesce(c.count, 0) AS corpus_count
        FROM entries e
        LEFT JOIN vocabulary v ON v.text = e.word
        LEFT JOIN word_counts_1 c ON c.gram = v.id
        UNION ALL
        SELECT l.word, c.count, NULL, 'discovered', c.count
        FROM (SELECT DISTINCT word FROM book_lessons WHERE is_found) l
        JOIN vocabulary v ON v.text = l.word
        JOIN word_counts_1 c ON c.gram = v.id""",
    "word_1grams": """
        SELECT a.text AS w1, g.count FROM word_counts_1 g JOIN vocabulary a ON a.id = g.gram""",
    "word_2grams": """
        SELECT a.text AS w1, b.text AS w2, g.count FROM word_counts_2 g
        JOIN vocabulary a ON a.id = g.gram >> 27
            AND g.gram BETWEEN a.id << 27 AND a.id << 27 | 0x7FFFFFF
        JOIN vocabulary b ON b.id = g.gram & 0x7FFFFFF AND g.gram = a.id << 27 | b.id""",
    "word_3grams": """
        SELECT a.text AS w1, b.text AS w2, c.text AS w3, g.count FROM word_counts_3 g
        JOIN vocabulary a ON a.id = g.gram >> 27
            AND g.gram BETWEEN a.id << 27 AND a.id << 27 | 0x7FFFFFF
        JOIN vocabulary b ON b.id = g.gram & 0x7FFFFFF AND g.gram = a.id << 27 | b.id
        JOIN vocabulary c ON c.id = g.third""",
    "char_1grams": """
        SELECT a.text AS c1, g.count FROM char_counts_1 g JOIN alphabet a ON a.id = g.gram""",
    "char_2grams": """
        SELECT a.text AS c1, b.text AS c2, g.count FROM char_counts_2 g
        JOIN alphabet a ON a.id = g.gram >> 21
            AND g.gram BETWEEN a.id << 21 AND a.id << 21 | 0x1FFFFF
        JOIN alphabet b ON b.id = g.gram & 0x1FFFFF AND g.gram = a.id << 21 | b.id""",
    "char_3grams": """
        SELECT a.text AS c1, b.text AS c2, c.text AS c3, g.count FROM char_counts_3 g
        JOIN alphabet a ON a.id = g.gram >> 42
            AND g.gram BETWEEN a.id << 42 AND a.id << 42 | 0x3FFFFFFFFFF
        JOIN alphabet b ON b.id = g.gram >> 21 & 0x1FFFFF
            AND g.gram BETWEEN (a.id << 21 | b.id) << 21 AND (a.id << 21 | b.id) << 21 | 0x1FFFFF
        JOIN alphabet c ON c.id = g.gram & 0x1FFFFF""",
}


def _key(name: str, kind: Any = sa.Integer, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, **options)


def _required(name: str, kind: Any = sa.Integer, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def upgrade() -> None:
    op.create_table(
        "store_state",
        _key("id"),
        *(_required(name, sa.Text) for name in ("segmenter", "boundary", "script")),
        _required("ignore", sa.JSON),
        _required("analysis", sa.Text),
        _required("surplus"),
        _required("stamp", sa.Text),
    )
    _create_dictionary()
    _create_books()
    _create_counts()
    for name, query in _VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def _create_dictionary() -> None:
    op.create_table(
        "entries",
        _key("word", sa.Text),
        _required("frequency"),
        sa.Column("pos", sa.Text),
        _required("source", sa.Text),
        sa.Column("requested", sa.Integer),
        sqlite_with_rowid=False,
    )
    op.create_table("barred_words", _key("word", sa.Text), sqlite_with_rowid=False)
    op.create_table("compiled_arrays", _key("name", sa.Text), _required("npy", sa.LargeBinary))


def _create_books() -> None:
    op.create_table(
        "stored_books",
        _key("id"),
        _required("name", sa.Text, unique=True),
        _required("digest", sa.Text, unique=True),
        sa.Column("path", sa.Text, index=True),
        _required("encoding", sa.Text),
        *(_required(name) for name in ("damaged", "chars", "words")),
    )
    op.create_table("book_texts", _key("book_id"), _required("text", sa.Text))
    op.create_table(
        "book_streams",
        _key("book_id"),
        sa.Column("reflowed", sa.Text),
        _required("marks", sa.LargeBinary),
        _required("stream", sa.LargeBinary),
    )
    op.create_table(
        "book_lessons",
        _key("word", sa.Text),
        _key("book_id", index=True),
        _required("is_found", sa.Boolean),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "book_word_counts",
        _key("book_id"),
        _key("word_id"),
        _required("count"),
        sqlite_with_rowid=False,
    )


def _create_counts() -> None:
    for name in ("vocabulary", "alphabet"):
        op.create_table(name, _key("id"), _required("text", sa.Text, unique=True))
    op.create_table(
        "histograms",
        _key("counts_table", sa.Text),
        _key("counts_column", sa.Text),
        _key("value"),
        _required("ngrams"),
        sqlite_with_rowid=False,
    )
    for name in (f"{unit}_counts_{n}" for unit in ("word", "char") for n in (1, 2, 3)):
        keys = ["gram", "third"] if name == "word_counts_3" else ["gram"]
        values = ["count"] if name.endswith("3") else ["count", "continued"]
        op.create_table(name, *map(_key, keys), *map(_required, values), sqlite_with_rowid=False)
        op.create_index(f"ix_{name}_frequent", name, ["count"], sqlite_where=sa.text("count >= 16"))
