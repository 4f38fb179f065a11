"""Commands that ask about the stored books."""

from zhdb.cli.options import Arguments, AsFormat, Db, Format, takes_parameters_of
from zhdb.cli.tables import print_rows, print_table
from zhdb.cli.terminal import note, working_on
from zhdb.corpus import Corpus
from zhdb.rows import Bound, Cell, Collocate, Context, Distance, Entropy, Frequency, Keyword, Ngram
from zhdb.text.escaping import printable

# Columns that a table of entropy drops, to leave room for those that were asked for.
_MINOR = "singletons corrected per_char perplexity redundancy once held_out_repeated".split()


@takes_parameters_of(Corpus.entropy)
def entropy(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """Entropy in bits, of words and of characters.

    Example: zhdb entropy --held-out --max-order 5
    """
    with working_on(db) as corpus:
        rows = corpus.entropy(**arguments)
    if arguments["bound"]:
        print_rows(rows, Bound, format, arguments)
        return
    predicts = arguments["held_out"] or arguments["against"] is not None
    is_wide = predicts or arguments["by_book"] or arguments["by"] is not None
    print_rows(
        rows, Entropy, format, arguments, _MINOR if is_wide and format is Format.TABLE else ()
    )
    if format is Format.TABLE and not predicts and any(row.sparse for row in rows):
        note(
            "Sparse rows say more about the sample's size than about the language: see --held-out."
        )


@takes_parameters_of(Corpus.top)
def top(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """The most frequent n-grams.

    Example: zhdb top -n 2 --book 红楼梦
    """
    print_rows(Corpus(db).top(**arguments), Ngram, format, arguments)


@takes_parameters_of(Corpus.kwic)
def kwic(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """A word, a phrase or a pattern in its contexts.

    Example: zhdb kwic "把.*了" --regex --sample 20
    """
    found = Corpus(db).kwic(**arguments)
    if arguments["paragraph"] and format is Format.TABLE:  # whose cells would be cut
        for row in found:
            source = " ".join(filter(None, [row.book, row.chapter]))
            print(printable(f"{source}\n{row.left}【{row.match}】{row.right}\n"))
    else:
        print_rows(found, Context, format, right="left")
    more = f"; {len(found):,} shown" if len(found) != found.total else ""
    more += " (--limit 0 shows all)" if more and len(found) == arguments["limit"] else ""
    note(f"{found.total} {'match' if found.total == 1 else 'matches'} in total{more}.")


@takes_parameters_of(Corpus.freq)
def freq(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """How often words or patterns occur, side by side, in each book or chapter.

    Example: zhdb freq 宝玉 "黛玉|林妹妹" --book 红楼梦 --by number
    """
    without = ["group"] if format is Format.TABLE and arguments["by"] is None else []
    print_rows(Corpus(db).freq(**arguments), Frequency, format, arguments, without)


@takes_parameters_of(Corpus.collocations)
def collocations(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """The words that go with a word.

    Example: zhdb collocations 眼泪 --window 3
    """
    same_as_score = [arguments["measure"].replace("-", "_")] if format is Format.TABLE else []
    print_rows(Corpus(db).collocations(**arguments), Collocate, format, without=same_as_score)


@takes_parameters_of(Corpus.keywords)
def keywords(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """The words that set a book, or any selection, apart.

    Example: zhdb keywords 西游记 --against 水浒传
    """
    print_rows(Corpus(db).keywords(**arguments), Keyword, format)


@takes_parameters_of(Corpus.matrix)
def matrix(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """The counts of the commonest words in each book or group.

    Example: zhdb matrix --words 300 --format csv
    """
    print_rows(Corpus(db).matrix(**arguments), Cell, format)


@takes_parameters_of(Corpus.compare)
def compare(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """How far apart books or groups are in style, by Delta.

    Example: zhdb compare --book 红楼梦 --by "(number - 1) / 10" --plot tree.svg
    """
    print_rows(Corpus(db).compare(**arguments), Distance, format)


@takes_parameters_of(Corpus.stream_sql)
def sql(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """Run read-only SQL.

    The views: books, documents, dictionary, book_words, word_1grams to char_3grams.

    Example: zhdb sql "SELECT * FROM word_2grams WHERE w1 = '宝玉' LIMIT 5"
    """
    with Corpus(db).stream_sql(**arguments) as result:
        print_table(result.columns, result.rows, format)
