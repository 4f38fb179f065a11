"""Commands that ask about the stored books."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from zhdb.cli.options import AsFormat, Books, Db, Encoding, Format, Limit, MinCount
from zhdb.cli.tables import print_rows, print_table
from zhdb.cli.terminal import note, working_on
from zhdb.corpus import Corpus
from zhdb.rows import Collocate, Context, Entropy, Keyword, Ngram


def entropy(
    unit: Annotated[str | None, Option(help="word or char. Default: both.")] = None,
    max_order: Annotated[int, Option(help="The longest n-gram, up to 8.")] = 3,
    book: Books = None,
    by_book: Annotated[
        bool, Option("--by-book", help="Each book apart, and all at equal size.")
    ] = False,
    size: Annotated[
        int | None, Option(help="The equal size in tokens. Default: the shortest book's.")
    ] = None,
    held_out: Annotated[
        bool, Option("--held-out", help="Add the cross-entropy of unseen text.")
    ] = False,
    against: Annotated[
        Path | None, Option(help="Take this file as the unseen text, without ingesting it.")
    ] = None,
    encoding: Encoding = None,
    format: AsFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Entropy in bits, of words and of characters.

    Example: zhdb entropy --held-out --max-order 5
    """
    with working_on(db) as corpus:
        rows = corpus.entropy(
            unit,
            max_order,
            books=book,
            by_book=by_book,
            size=size,
            held_out=held_out,
            against=against,
            encoding=encoding,
        )
    predicts = held_out or against is not None
    hidden = ("held_out",) * (not predicts) + ("book", "equal_") * (not by_book)
    if format is Format.TABLE and (predicts or by_book):  # to leave room for the new columns
        hidden += ("singletons", "corrected", "per_char", "perplexity", "redundancy", "once")
    without = [field.name for field in fields(Entropy) if field.name.startswith(hidden)]
    print_rows(rows, Entropy, format, without)
    if format is Format.TABLE and not predicts and any(row.sparse for row in rows):
        note(
            "Sparse rows say more about the sample's size than about the language: see --held-out."
        )


def top(
    n: Annotated[int, Option("-n", help="Tokens in each n-gram, up to 8.")] = 1,
    unit: Annotated[str, Option(help="word or char.")] = "word",
    limit: Limit = 20,
    book: Books = None,
    stopwords: Annotated[
        Path | None, Option(help="Leave out n-grams with a token that this file lists.")
    ] = None,
    min_length: Annotated[int, Option(help="The fewest characters in each token.")] = 1,
    contains: Annotated[str, Option(help="Only n-grams that hold this text.")] = "",
    format: AsFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """The most frequent n-grams.

    Example: zhdb top -n 2 --book 红楼梦
    """
    rows = Corpus(db).top(
        n,
        unit,
        limit,
        books=book,
        stopwords=stopwords or (),
        min_length=min_length,
        contains=contains,
    )
    print_rows(rows, Ngram, format, () if (unit, n) == ("word", 1) else ("books", "dispersion"))


def kwic(
    query: Annotated[str, Argument(help="Any string, or words with spaces between them.")],
    words: Annotated[bool, Option("--words", help="Match whole words only.")] = False,
    book: Books = None,
    width: Annotated[int, Option(help="Characters of context on each side.")] = 15,
    sort: Annotated[str, Option(help="position, or by the left or right context.")] = "position",
    limit: Limit = 50,
    format: AsFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """A word or phrase in its contexts.

    Example: zhdb kwic 只听得 --sort right
    """
    found = Corpus(db).kwic(query, books=book, words=words, width=width, sort=sort, limit=limit)
    print_rows(found, Context, format, right="left")
    more = f"; {len(found):,} shown (--limit 0 shows all)" if len(found) < found.total else ""
    note(f"{found.total} {'match' if found.total == 1 else 'matches'} in total{more}.")


def collocations(
    word: Annotated[str, Argument(help="A word, or words with spaces between them.")],
    window: Annotated[int, Option(help="Words on each side, within the clause.")] = 5,
    measure: Annotated[str, Option(help="logdice, log-likelihood or pmi.")] = "logdice",
    min_count: MinCount = 3,
    book: Books = None,
    limit: Limit = 20,
    format: AsFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """The words that go with a word.

    Example: zhdb collocations 眼泪 --window 3
    """
    rows = Corpus(db).collocations(
        word, books=book, window=window, measure=measure, min_count=min_count, limit=limit
    )
    print_rows(rows, Collocate, format, [measure.replace("-", "_")] * (format is Format.TABLE))


def keywords(
    book: Annotated[str, Argument(help="The book's name.")],
    against: Annotated[
        list[str] | None, Option(help="Compare with this book. Repeatable. Default: all others.")
    ] = None,
    min_count: MinCount = 1,
    limit: Limit = 20,
    format: AsFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """The words that set a book apart.

    Example: zhdb keywords 西游记 --against 水浒传
    """
    rows = Corpus(db).keywords(book, against=against, min_count=min_count, limit=limit)
    print_rows(rows, Keyword, format)


def sql(
    query: Annotated[str, Argument(help="One SELECT statement.")],
    format: AsFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Run read-only SQL.

    The views: books, dictionary, book_words, word_1grams to word_3grams, and char_ likewise.

    Example: zhdb sql "SELECT * FROM word_2grams WHERE w1 = '宝玉' LIMIT 5"
    """
    with Corpus(db).stream_sql(query) as result:
        print_table(result.columns, result.rows, format)
