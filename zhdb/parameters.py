"""The parameters of the verbs: what each means, and which values it takes.

A verb's signature gives its parameters' names and defaults, and their types come from here. `@verb`
checks the arguments, and the command line and the web API are made from the same signature.
"""

import os
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from zhdb.base import limits
from zhdb.base.rules import Rule, one_of

AnyPath = str | os.PathLike[str]
Address = os.PathLike[Any] | str  # a path, or a URL, which `Path` would spoil
Strings = str | Iterable[str]
Fields = Mapping[str, Any] | Iterable[str] | None  # a string is NAME=VALUE
Inputs = AnyPath | Iterable[AnyPath] | Iterable[Mapping[str, Any]]

UNITS = ("word", "char")
SEGMENTERS = ("adaptive", "trained", "jieba", "maxprob", "maxmatch", "spaces")
BOUNDARIES = ("punctuation", "none")
SCRIPTS = ("as-is", "simplified")
PRESETS = {"classic": {"segmenter": "jieba", "boundary": "none"}}
BUILT_IN_FIELDS = ("book", "number", "title", "chars", "words")
SOURCES = ("jieba", "base", "imported", "user", "adopted", "discovered")


def is_by_match(by: str | None) -> bool:
    return by is not None and by.strip().lower() == "match"


# Shared by several verbs

Books = Annotated[
    Strings | None, Rule("Only this book. Repeatable.", "books", flag="--book", needs_one=True)
]
Where = Annotated[
    str | None,
    Rule("Only the documents for which this SQL is true, such as 'number > 80'.", metavar="SQL"),
]
By = Annotated[
    str | None, Rule("Group the documents by this SQL, such as a field's name.", metavar="SQL")
]
Limit = Annotated[int | None, Rule("How many rows to print; 0 prints all.", "limit", low=0)]
MinCount = Annotated[int, Rule("Leave out words seen fewer times.")]
Encoding = Annotated[str | None, Rule("The file's encoding. Default: detect it.")]
PlotFile = Annotated[
    AnyPath | None,
    Rule(
        "Draw it too, as SVG, PDF or PNG.",
        "plot",
        suffixes=(".svg", ".pdf", ".png"),
        metavar="FILE",
    ),
]

# Settings

SegmenterSetting = Annotated[
    str | None, one_of("segmenter", SEGMENTERS, "A new store's default: adaptive.")
]
Boundary = Annotated[
    str | None,
    Rule(
        "punctuation (default): no n-gram spans it. none: join all Han characters.",
        "boundary",
        BOUNDARIES,
    ),
]
Script = Annotated[
    str | None, Rule("as-is (default), or simplified: count after t2s.", "script", SCRIPTS)
]
Ignore = Annotated[Strings | None, Rule("Leave matches uncounted. Repeatable.", metavar="REGEX")]
Preset = Annotated[
    str | None, Rule("classic: --segmenter jieba --boundary none.", "preset", PRESETS)
]

# Building a store

BaseDictionary = Annotated[AnyPath | None, Rule("A dictionary file to use in place of jieba's.")]
Paths = Annotated[Inputs, Rule("Files, folders, or - for standard input.")]
NewName = Annotated[
    str | None, Rule("The book's name, which joins several files into one. Default: the stem.")
]
TextColumn = Annotated[
    str | None, Rule("The column of a table that holds the text.", metavar="COLUMN")
]
Chapters = Annotated[
    str | None, Rule("Start a chapter at each line that this matches.", metavar="REGEX")
]
Meta = Annotated[
    Fields, Rule("A field of each book, such as author=金庸. Repeatable.", metavar="NAME=VALUE")
]
FieldsOf = Annotated[str | None, Rule("The book's name. Default: show all.", flag="[BOOK]")]
NewFields = Annotated[
    Fields, Rule("Such as year=1957. An empty value removes it.", flag="[NAME=VALUE]...")
]
FieldsFile = Annotated[AnyPath | None, Rule("A table with a book column, and one for each field.")]
ReplaceBook = Annotated[bool, Rule("Overwrite a book whose file has changed.")]
Include = Annotated[
    Strings | None,
    Rule("Which files of a folder to take, such as '*.md'. Repeatable.", metavar="GLOB"),
]
RemovedBooks = Annotated[Strings, Rule("Their names.", flag="BOOK...")]

# passage

OneBook = Annotated[str, Rule("The book's name.")]
Number = Annotated[int, Rule("The document's number in its book.", "number", low=0)]
Start = Annotated[int, Rule("The offset in the document at which to start.", "start", low=0)]
Chars = Annotated[int | None, Rule("How many characters. Default: all.", "length", low=1)]

# entropy

UnitOrBoth = Annotated[str | None, one_of("unit", UNITS, "Default: both.")]
MaxOrder = Annotated[int, Rule("The longest n-gram, up to 8.", "order", low=1, high=limits.ORDER)]
ByBook = Annotated[bool, Rule("Each book apart, and all at equal size.")]
EqualSize = Annotated[
    int | None, Rule("The equal size in tokens. Default: the shortest book's.", "size", low=1)
]
HeldOut = Annotated[bool, Rule("Add the cross-entropy of unseen text.")]
IsBound = Annotated[bool, Rule("Give the lowest held-out figure, from all the models mixed.")]
DroppedWords = Annotated[
    AnyPath | Iterable[str] | None, Rule("Drop the words that this file lists, and close the gaps.")
]
UnseenText = Annotated[
    AnyPath | None, Rule("Take this file as the unseen text, without ingesting it.")
]

# lm and score

ModelFile = Annotated[
    AnyPath, Rule("The file to write; gzipped if it ends in .gz.", flag="OUT.arpa")
]
Pruning = Annotated[
    int,
    Rule(
        "Leave out n-grams of order 2 and up that occur fewer times.",
        "minimum count",
        low=1,
        high=2**31,
    ),
]
ScoredLines = Annotated[
    AnyPath | Iterable[str], Rule("A text on each line; - for standard input.", flag="FILE")
]

# top

Order = Annotated[
    int, Rule("Tokens in each n-gram, up to 8.", "order", low=1, high=limits.ORDER, flag="-n")
]
Unit = Annotated[str, one_of("unit", UNITS)]
Stopwords = Annotated[
    AnyPath | Iterable[str] | None, Rule("Leave out the words that this file lists.")
]
MinLength = Annotated[
    int,
    Rule("The fewest characters in each token.", "minimum length", low=0, high=limits.WORD_LENGTH),
]
Contains = Annotated[str, Rule("Only n-grams that hold this text.")]

# kwic and freq

Query = Annotated[str, Rule("Any string, words with spaces between them, or a pattern.")]
Queries = Annotated[
    Strings, Rule("Strings, words or patterns. 黄蓉|蓉儿 counts both as one.", flag="QUERY...")
]
ByOrMatch = Annotated[
    str | None,
    Rule("Group by this SQL, or by `match`: the matched text, or its capture.", metavar="SQL"),
]
WholeWords = Annotated[bool, Rule("Match whole words only.")]
IsRegex = Annotated[bool, Rule("The query is a regular expression over the text: 把.*了.")]
IsCql = Annotated[bool, Rule("""The query is a pattern over words: '"把" []{1,4} "了"'.""")]
Within = Annotated[
    str, one_of("span", ("clause", "sentence", "paragraph"), "How far a pattern may reach.")
]
Width = Annotated[int, Rule("Characters of context on each side.", "width", low=0)]
WholeParagraph = Annotated[bool, Rule("Give the whole paragraph as the context.")]
Sort = Annotated[
    str,
    Rule(
        "position, or by the left or right context, or by the match.",
        "sort",
        ("position", "left", "right", "match"),
    ),
]
SampleSize = Annotated[int | None, Rule("Keep this many matches, at random.", "sample", low=1)]
Seed = Annotated[int, Rule("The same seed gives the same sample.", "seed", low=0)]
Offset = Annotated[int, Rule("Skip this many rows, to get a later page.", "offset", low=0)]

# collocations and keywords

Node = Annotated[str, Rule("A word, or words with spaces between them.")]
Window = Annotated[
    int, Rule("Words on each side, within the clause.", "window", low=1, high=limits.WINDOW)
]
Side = Annotated[str, one_of("side", ("both", "left", "right"), "Where the collocates stand.")]
MinTogether = Annotated[
    int, Rule("Leave out words seen near it fewer times.", "minimum count", low=1)
]
Measure = Annotated[str, one_of("measure", ("logdice", "log-likelihood", "pmi"))]
Book = Annotated[str | None, Rule("The book's name: the same as --book.", flag="[BOOK]")]
ReferenceWhere = Annotated[str | None, Rule("Compare with these documents.", metavar="SQL")]
Reference = Annotated[
    Strings | None,
    Rule("Compare with this book. Repeatable. Default: all others.", "books", needs_one=True),
]

# matrix and compare

ByOrBook = Annotated[
    str | None, Rule("Group the documents by this SQL. Default: by book.", metavar="SQL")
]
Commonest = Annotated[
    int, Rule("How many of the commonest words or characters.", "number of words", low=1)
]
Chart = Annotated[str, one_of("chart", ("dendrogram", "map"), "What --plot draws.")]
Delta = Annotated[str, one_of("measure", ("burrows", "cosine"))]

# sql

Statement = Annotated[str, Rule("One SELECT statement.")]
QueryTimeout = Annotated[
    float | None, Rule("Stop the query after this many seconds.", "timeout", low=0)
]
WriterTimeout = Annotated[
    float | None, Rule("Wait at most this many seconds for another writer.", "timeout", low=0)
]

# Segmenting

SegmenterName = Annotated[
    str | None, one_of("segmenter", SEGMENTERS, "Default: the store's.", "--segmenter")
]
SegmenterNames = Annotated[
    Strings | None,
    one_of("segmenter", SEGMENTERS, "Repeatable. Default: side by side.", "--segmenter"),
]
Gold = Annotated[AnyPath, Rule("CoNLL-U, or sentences with spaces between the words.")]
GoldFiles = Annotated[
    AnyPath | Iterable[AnyPath],
    Rule("CoNLL-U, or sentences with spaces between the words.", flag="GOLD..."),
]
Learn = Annotated[bool, Rule("Learn the names in the raw text, as from a book.")]
OnlyWords = Annotated[
    Strings | None,
    Rule("List only this word. Repeatable.", "words", needs_one=True, metavar="WORD"),
]
Adopt = Annotated[bool, Rule("Add the listed words to the dictionary and recount.")]

# The dictionary

Word = Annotated[str, Rule("The word.")]
Words = Annotated[Strings, Rule("The words.", flag="WORD...")]
SomeWords = Annotated[
    Strings | None, Rule("Default: the most frequent.", "words", needs_one=True, flag="[WORD]...")
]
Frequency = Annotated[int | None, Rule("Raised if the word would not stay whole.", flag="[FREQ]")]
PartOfSpeech = Annotated[str | None, Rule("Its part of speech.")]
WordList = Annotated[
    AnyPath, Rule("jieba, Sogou, THUOCL, Rime, CC-CEDICT, CSV or a list.", flag="FILE")
]
ReplaceDictionary = Annotated[bool, Rule("Make this file the whole dictionary.")]
Source = Annotated[str | None, one_of("source", SOURCES, "Default: all.")]
Sources = Annotated[
    Strings | None,
    one_of("source", SOURCES, "Repeatable. Default: all but discovered.", "--source"),
]

# Files to write

Addresses = Annotated[
    AnyPath | Iterable[AnyPath], Rule("Files, folders, or addresses such as s3://…", flag="PATH...")
]
OutFolder = Annotated[
    Address, Rule("The folder or address to write to.", flag="--out", metavar="DIR")
]
MinWritten = Annotated[
    int,
    Rule(
        "Write no n-gram that is seen fewer times. The entropy is still of all.",
        "minimum count",
        low=1,
    ),
]
Scheduler = Annotated[
    str | None, Rule("Run on the Dask cluster at this address.", metavar="ADDRESS")
]
Folder = Annotated[AnyPath, Rule("Where to write them.", flag="DIR")]
ExportFormat = Annotated[str, one_of("export format", ("csv", "parquet"))]
Views = Annotated[
    Strings | None,
    Rule(
        "Only this view, such as word_2grams. Repeatable.", "views", flag="--view", needs_one=True
    ),
]
Page = Annotated[AnyPath, Rule("The file to write.", flag="OUT.html")]
