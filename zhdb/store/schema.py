"""The tables. The public views over them, which show text for ids, are made by the migrations."""

from itertools import islice
from typing import NamedTuple

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    TableClause,
    Text,
    column,
    table,
    text,
)

from zhdb.base.arrays import Ints, pack_fields, unpack_fields
from zhdb.parameters import UNITS
from zhdb.stats.ngrams import STORED_ORDERS

REVISION = "0002"  # the migrations' head, known here so that opening a store need not load Alembic

FREQUENT = 16  # counts from here up are indexed: few enough rows to cost ingest next to nothing

metadata = MetaData()

state = Table(
    "store_state",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("segmenter", Text, nullable=False),
    Column("boundary", Text, nullable=False),
    Column("script", Text, nullable=False),
    Column("ignore", JSON, nullable=False),
    Column("analysis", Text, nullable=False),  # the version that made the counts
    Column("surplus", Integer, nullable=False),  # `Entries.repeated_frequency`
    Column("stamp", Text, nullable=False),  # new after every write, so that caches notice
)

entries = Table(
    "entries",
    metadata,
    Column("word", Text, primary_key=True),
    Column("frequency", Integer, nullable=False),
    Column("pos", Text),
    Column("source", Text, nullable=False),
    Column("requested", Integer),  # the frequency that the user gave, before any raise
    sqlite_with_rowid=False,
)

barred = Table(
    "barred_words", metadata, Column("word", Text, primary_key=True), sqlite_with_rowid=False
)

compiled = Table(
    "compiled_arrays",
    metadata,
    Column("name", Text, primary_key=True),
    Column("npy", LargeBinary, nullable=False),  # compressed by zlib
)

trained_model = Table(
    "trained_model",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("weights", LargeBinary, nullable=False),  # little-endian float32
)

books = Table(
    "stored_books",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("path", Text, index=True),
    Column("encoding", Text, nullable=False),
    Column("damaged", Integer, nullable=False),
    Column("chars", Integer, nullable=False),
    Column("words", Integer, nullable=False),
    Column("kind", Text, nullable=False, server_default="text"),
    Column("chapter_pattern", Text),  # --chapters
    Column("fields", Text, nullable=False, server_default="{}"),  # its own, as JSON
    Column("columns", JSON, nullable=False, server_default="[]"),  # its records' field names
)

documents = Table(
    "stored_documents",
    metadata,
    Column("book_id", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("chars", Integer, nullable=False, server_default="0"),
    Column("words", Integer, nullable=False, server_default="0"),
    Column("title", Text),
    Column("fields", Text, nullable=False, server_default="{}"),
    sqlite_with_rowid=False,
)

# A book is kept in parts, each known by the number of its first document.
texts = Table(
    "book_texts",
    metadata,
    Column("book_id", Integer, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("chapters", JSON, nullable=False, server_default="[0]"),  # `Part.chapters`
    Column("text", Text, nullable=False),
)

streams = Table(
    "book_streams",
    metadata,
    Column("book_id", Integer, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("places", LargeBinary),  # `Places.offsets`, then `positions`; little-endian int32
    # Vocabulary ids, little-endian uint32. If there are `words`, uint16 indexes into those instead.
    Column("words", LargeBinary),
    Column("stream", LargeBinary, nullable=False),
    Column("marks", LargeBinary, nullable=False),  # two bitmaps over the text: word starts, ends
    Column("reflowed", Text),  # the text without its hard wraps, if it had any
    Column("simplified", Text),  # the text as counted, under --script simplified
    Column("sketch", LargeBinary),  # see `stats.repeats.sketch`; little-endian int64
)

learned_words = Table(
    "book_lessons",
    metadata,
    Column("word", Text, primary_key=True),
    Column("book_id", Integer, primary_key=True, index=True),
    Column("part", Integer, primary_key=True),
    Column("is_found", Boolean, nullable=False),  # `Learned.is_new`
    sqlite_with_rowid=False,
)

book_words = Table(
    "book_word_counts",
    metadata,
    Column("book_id", Integer, primary_key=True),
    Column("word_id", Integer, primary_key=True),
    Column("count", Integer, nullable=False),
    sqlite_with_rowid=False,
)

vocabulary = Table(
    "vocabulary",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("text", Text, nullable=False, unique=True),
)

alphabet = Table(
    "alphabet",
    metadata,
    Column("id", Integer, primary_key=True),  # the code point
    Column("text", Text, nullable=False, unique=True),
)

# How many n-grams have each value in a column of their table. Entropy needs nothing else.
histograms = Table(
    "histograms",
    metadata,
    Column("counts_table", Text, primary_key=True),
    Column("counts_column", Text, primary_key=True),
    Column("value", Integer, primary_key=True),
    Column("ngrams", Integer, nullable=False),
    sqlite_with_rowid=False,
)


class Counts(NamedTuple):
    """The counts of one unit and order, but for the trigrams that occur once.

    Token ids are packed into the key, first token highest: SQLite writes a row with one key
    column half as fast again as a row with three. A character takes 21 bits and a word 27, so
    only a word trigram needs a second column. `continued` is how often a token follows.
    """

    table: Table
    view: TableClause
    bits: int
    key_sizes: tuple[int, ...]  # tokens in each key column

    @property
    def singles(self) -> Table:
        """Of trigrams: see singles.py."""
        return metadata.tables[self.table.name.replace("counts", "singles")]

    @property
    def keys(self) -> list[str]:
        return self.table.primary_key.columns.keys()

    @property
    def values(self) -> list[str]:
        return self.table.columns.keys()[len(self.key_sizes) :]

    def pack(self, tokens: list[Ints]) -> list[Ints]:
        remaining = iter(tokens)
        return [pack_fields([*islice(remaining, size)], self.bits) for size in self.key_sizes]

    def unpack(self, keys: list[Ints]) -> list[Ints]:
        sized = zip(keys, self.key_sizes, strict=True)
        return [token for key, size in sized for token in unpack_fields(key, size, self.bits)]

    def lowest_key(self, first_token: int) -> int:
        return first_token << (self.bits * (self.key_sizes[0] - 1))


def _counts(unit: str, n: int) -> Counts:
    key_sizes = (2, 1) if (unit, n) == ("word", 3) else (n,)
    name, values = f"{unit}_counts_{n}", ("count", "continued") if n < 3 else ("count",)
    stored = Table(
        name,
        metadata,
        *(Column(key, Integer, primary_key=True) for key in ("gram", "third")[: len(key_sizes)]),
        *(Column(value, Integer, nullable=False) for value in values),
        Index(f"ix_{name}_frequent", "count", sqlite_where=text(f"count >= {FREQUENT}")),
        sqlite_with_rowid=False,
    )
    tokens = (column(f"{unit[0]}{place}", Text) for place in range(1, n + 1))
    view = table(f"{unit}_{n}grams", *tokens, column("count", Integer))
    return Counts(stored, view, 27 if unit == "word" else 21, key_sizes)


COUNTS = {(unit, n): _counts(unit, n) for unit in UNITS for n in STORED_ORDERS}
SINGLES = [
    Table(
        f"{unit}_singles_3",
        metadata,
        Column("gram", Integer, primary_key=True),
        *(Column(name, Integer, nullable=False) for name in ("high", "radix", "mask")),
        Column("items", Text, nullable=False),
    )
    for unit in UNITS
]
SPELLINGS = {"word": vocabulary, "char": alphabet}

books_view = table(
    "books",
    column("name", Text),
    *(column(name, Integer) for name in ("chars", "words")),
    column("encoding", Text),
    column("damaged", Integer),
    column("path", Text),
)
dictionary_view = table(
    "dictionary",
    column("word", Text),
    column("frequency", Integer),
    *(column(name, Text) for name in ("pos", "source")),
    column("corpus_count", Integer),
)
book_words_view = table(
    "book_words", column("book", Text), column("word", Text), column("count", Integer)
)
documents_view = table(
    "documents",
    column("book", Text),
    column("number", Integer),
    column("title", Text),
    *(column(name, Integer) for name in ("chars", "words")),
    column("fields", Text),
)
VIEWS = {
    view.name: view
    for view in (
        books_view,
        documents_view,
        dictionary_view,
        book_words_view,
        *(c.view for c in COUNTS.values()),
    )
}
