"""What `Corpus` returns. A list of any of these goes straight into `pandas.DataFrame`."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from zhdb.errors import BadRequestError

Row = TypeVar("Row")
Listing = Generator[Row, None, int | None]  # rows as they are made, and then their total


class Rows(list[Row]):
    """Those within the limit, and the `total` that there are: None, if counting would be slow."""

    def __init__(self, rows: Iterable[Row] = (), total: int | None = None) -> None:
        super().__init__(rows)
        self.total = total

    @classmethod
    def of(cls, listing: Listing[Row]) -> "Rows[Row]":
        def run() -> Iterator[Row]:
            rows.total = yield from listing

        rows = cls()
        rows.extend(run())
        return rows


@dataclass(frozen=True)
class Book:
    name: str
    chars: int
    words: int
    encoding: str
    damaged: int
    path: str | None


@dataclass(frozen=True)
class Document:
    book: str
    number: int
    title: str | None
    chars: int
    words: int
    fields: dict[str, Any]  # its own and its book's


@dataclass(frozen=True)
class Ingested:
    source: str
    status: Literal["added", "updated", "replaced", "skipped", "failed"]
    name: str | None = None  # the book's; when skipped, that of the book with the same text
    reason: str | None = None  # why it failed, or was skipped as empty
    encoding: str | None = None
    chars: int = 0
    words: int = 0
    damaged: int = 0
    private_use: int = 0
    ignored: int = 0
    markup: int = 0  # characters of tags and the like that were dropped
    joined_lines: int = 0  # hard wraps that were undone
    closed_spaces: int = 0  # spaces that stood inside the text, and were taken out
    warnings: tuple[str, ...] = ()  # a repeated advertisement; an overlap with another book
    kind: Literal["text", "files", "records"] = "text"
    documents: int = 0
    empty: int = 0  # documents with no word in them
    text_column: str | None = None


class IngestError(BadRequestError):
    """Some files were refused. The others are stored, and `outcomes` tells of them all."""

    def __init__(self, outcomes: list[Ingested]) -> None:
        failed = (outcome for outcome in outcomes if outcome.status == "failed")
        super().__init__(" ".join(f"{outcome.source}: {outcome.reason}." for outcome in failed))
        self.outcomes = outcomes

    def __reduce__(self) -> tuple[type, tuple[list[Ingested]]]:
        return IngestError, (self.outcomes,)


@dataclass(frozen=True)
class Entry:
    word: str
    frequency: int
    pos: str | None
    source: str
    corpus_count: int


@dataclass(frozen=True)
class Imported:
    listed: int  # distinct words in the file
    added: int
    changed: int
    raised: int  # given a higher frequency than the file's, to stay whole
    barred: int  # left out, because `dict remove` barred them
    scale: float | None  # what the frequencies of a list from another corpus were multiplied by


@dataclass(frozen=True)
class Entropy:
    """Bits. A figure that was not asked for, or that the text is too short to give, is None."""

    book: str | None
    unit: str
    n: int
    tokens: int
    types: int
    singletons: int
    joint: float
    conditional: float
    corrected: float
    per_char: float
    perplexity: float
    redundancy: float | None
    once: float | None
    sparse: bool
    equal_size: int | None = None
    equal_joint: float | None = None
    equal_conditional: float | None = None
    held_out: float | None = None
    held_out_low: float | None = None
    held_out_high: float | None = None
    held_out_per_char: float | None = None
    held_out_perplexity: float | None = None
    held_out_repeated: int | None = None  # characters left out, as repeats of earlier passages
    group: Any = None  # the value of `by`


@dataclass(frozen=True)
class Bound:
    """Held-out bits for each character. A figure that the text is too short to give is None."""

    book: str | None = None
    bits_per_char: float | None = None
    low: float | None = None
    high: float | None = None
    best_single: float | None = None  # of the Kneser-Ney models, each alone
    chars: int = 0  # that were predicted
    group: Any = None  # the value of `by`


@dataclass(slots=True)  # freezing it would take as long as scoring the line
class Score:
    line: int  # from 1
    tokens: int  # with the end of each sentence
    bits: float
    perplexity: float | None
    unknown: int  # tokens that the model has never seen
    text: str


@dataclass(frozen=True)
class Ngram:
    ngram: str
    count: int
    per_million: float
    books: int | None = None  # these two are for single words
    dispersion: float | None = None
    group: Any = None  # the value of `by`


@dataclass(frozen=True)
class Discovery:
    word: str
    count: int
    score: float
    books: int
    cohesion: float
    left_entropy: float
    right_entropy: float
    example: str


@dataclass(frozen=True)
class Evaluation:
    segmenter: str
    precision: float
    recall: float
    f1: float
    unknown_recall: float | None
    words: int
    unknown: int


@dataclass(frozen=True)
class Trained:
    sentences: int
    words: int


@dataclass(frozen=True)
class Context:
    book: str
    chapter: str | None
    left: str
    match: str
    right: str
    number: int  # of the document
    offset: int  # of the match, in characters from the start of that document


@dataclass(frozen=True)
class Collocate:
    word: str
    count: int
    score: float
    frequency: int
    logdice: float
    log_likelihood: float
    pmi: float


@dataclass(frozen=True)
class Keyword:
    word: str
    count: int
    score: float
    reference_count: int
    log_ratio: float


@dataclass(frozen=True)
class Frequency:
    query: str
    group: Any  # the value of `by`, or the text that matched
    count: int
    per_million: float  # of `words`
    documents: int  # that have a match
    words: int  # in the group
    as_word: int | None = None  # these two are for a plain query
    as_string: int | None = None


@dataclass(frozen=True)
class Cell:
    group: Any
    word: str
    count: int
    per_million: float


@dataclass(frozen=True)
class Distance:
    a: Any
    b: Any
    distance: float


@dataclass(frozen=True)
class Field:
    name: str
    documents: int  # that have it
    distinct: int
    low: float | None  # of its values that are numbers
    high: float | None
    values: list[Any]  # the 50 commonest


@dataclass(frozen=True)
class Paragraph:
    offset: int  # in characters from the start of its document, as in `Context`
    tokens: list[str]  # the stored words as they are written, and what stands between them
