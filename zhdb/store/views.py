"""Reading the public views whole, and the saved queries that `zhdb serve` offers over them."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from zhdb.store.schema import FREQUENT, VIEWS

_ROWS_PER_BATCH = 100_000


def read_view(connection: Connection, name: str) -> Iterator[list[Sequence[object]]]:
    """By column, a batch of rows at a time."""
    for rows in connection.execute(select(VIEWS[name])).partitions(_ROWS_PER_BATCH):
        yield list(zip(*rows, strict=True))


def _most_frequent(unit: str, n: int) -> str:
    """The first branch uses the index of frequent n-grams; the second serves a small corpus."""
    rows, order = f"SELECT * FROM {unit}_{n}grams WHERE count", "ORDER BY count DESC LIMIT 100"
    indexed = f"SELECT 1 FROM {unit}_counts_{n} WHERE count >= {FREQUENT} LIMIT 100"
    return (
        f"SELECT * FROM ({rows} >= {FREQUENT} {order})\nUNION ALL\n"
        f"SELECT * FROM ({rows} < {FREQUENT}\n  {order} - (SELECT count(*) FROM ({indexed})))"
    )


# Name: title and SQL.
SAVED_QUERIES = {
    "frequent_words": ("The most frequent words", _most_frequent("word", 1)),
    "frequent_word_pairs": ("The most frequent pairs of words", _most_frequent("word", 2)),
    "frequent_word_triples": ("The most frequent runs of three words", _most_frequent("word", 3)),
    "frequent_characters": ("The most frequent characters", _most_frequent("char", 1)),
    "what_follows": (
        "What follows a word",
        "SELECT w2 AS next, count FROM word_2grams WHERE w1 = :word ORDER BY count DESC LIMIT 100",
    ),
    "word_across_books": (
        "A word across the books",
        "SELECT book, count, round(1e6 * count / words, 1) AS per_million\n"
        "FROM book_words JOIN books ON name = book WHERE word = :word ORDER BY per_million DESC",
    ),
    "book_vocabulary": (
        "A book's most frequent words",
        "SELECT word, count FROM book_words WHERE book = :book ORDER BY count DESC LIMIT 100",
    ),
    "discovered_words": (
        "Words that the books have taught",
        "SELECT word, corpus_count FROM dictionary WHERE source = 'discovered'\n"
        "ORDER BY corpus_count DESC LIMIT 100",
    ),
}
