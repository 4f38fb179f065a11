"""The verbs that measure and search the stored text."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from zhdb import parameters as p
from zhdb import rows
from zhdb.base.rules import listed, row_limit, verb
from zhdb.errors import BadRequestError
from zhdb.store.selection import select
from zhdb.verbs.base import Verbs, input_path, listing, words_in

if TYPE_CHECKING:
    pass

if TYPE_CHECKING:
    from zhdb.report.figures import Plot


class Questions(Verbs):
    @verb
    def entropy(
        self,
        unit: p.UnitOrBoth = None,
        max_order: p.MaxOrder = 3,
        *,
        books: p.Books = None,
        where: p.Where = None,
        by: p.By = None,
        by_book: p.ByBook = False,
        size: p.EqualSize = None,
        held_out: p.HeldOut = False,
        bound: p.IsBound = False,
        against: p.UnseenText = None,
        stopwords: p.DroppedWords = None,
        encoding: p.Encoding = None,
        plot: p.PlotFile = None,
    ) -> list[Any]:
        """An `Entropy` for each unit and order, or one `Bound`; with `by`, for each group."""
        from zhdb.query import entropy

        units = p.UNITS if unit is None else [unit]
        if by is not None and by_book:
            raise BadRequestError(
                "Give --by or --by-book. For both: --by \"book || ' ' || author\"."
            )
        if bound and plot is not None:
            raise BadRequestError("--bound has no plot. `zhdb report` draws the learning curve.")
        question = entropy.Question(
            units, max_order, by_book, by is not None, size, held_out, None, words_in(stopwords)
        )
        with self._store.reading() as connection:
            by = _by_or_book(by, where) if by_book else by
            chosen = select(connection, listed(books), where, by)
            if against is not None:
                from zhdb.indexing.ingest import analyse_file

                unseen = analyse_file(connection, input_path(against), encoding)
                question = question._replace(against=unseen)
            if bound:
                return entropy.bound(connection, chosen, question, self._progress)
            found = entropy.entropy(connection, chosen, question, self._progress)
        if plot is not None:
            from zhdb.report.entropy_plots import by_group, by_order

            _save(by_group(found, by) if by_book or question.by_group else by_order(found), plot)
        return found

    @listing
    def top(
        self,
        n: p.Order = 1,
        unit: p.Unit = "word",
        limit: p.Limit = 20,
        *,
        books: p.Books = None,
        where: p.Where = None,
        by: p.By = None,
        stopwords: p.Stopwords = None,
        min_length: p.MinLength = 1,
        contains: p.Contains = "",
        plot: p.PlotFile = None,
    ) -> rows.Listing[rows.Ngram]:
        """The most frequent n-grams. `stopwords` is a file's path, or the words themselves."""
        from zhdb.query.top import make_filter, top

        with self._store.reading() as connection:
            wanted = make_filter(connection, words_in(stopwords), min_length, contains)
            chosen = select(connection, listed(books), where, by)
            found = top(connection, unit, n, row_limit(limit), chosen, wanted)
            if plot is None:
                return (yield from found)
            from zhdb.report.frequency_plots import ranking

            _save(ranking(drawn := rows.Rows.of(found), by), plot)
            yield from drawn
            return drawn.total

    @listing
    def kwic(
        self,
        query: p.Query,
        *,
        books: p.Books = None,
        where: p.Where = None,
        words: p.WholeWords = False,
        regex: p.IsRegex = False,
        cql: p.IsCql = False,
        within: p.Within = "clause",
        width: p.Width = 15,
        paragraph: p.WholeParagraph = False,
        sort: p.Sort = "position",
        sample: p.SampleSize = None,
        seed: p.Seed = 0,
        offset: p.Offset = 0,
        limit: p.Limit = 50,
    ) -> rows.Listing[rows.Context]:
        """A string, a run of whole words, a regular expression or a CQL query, in its contexts."""
        from zhdb.query.kwic import View, kwic
        from zhdb.query.search import Search

        search = Search.of(query, within, words=words, regex=regex, cql=cql)
        view = View(None if paragraph else width, sort, offset, row_limit(limit), sample, seed)
        with self._store.reading() as connection:
            return (
                yield from kwic(connection, select(connection, listed(books), where), search, view)
            )

    @verb
    def freq(
        self,
        queries: p.Queries,
        *,
        books: p.Books = None,
        where: p.Where = None,
        by: p.ByOrMatch = None,
        words: p.WholeWords = False,
        regex: p.IsRegex = False,
        cql: p.IsCql = False,
        within: p.Within = "clause",
        limit: p.Limit = 0,
        plot: p.PlotFile = None,
    ) -> list[rows.Frequency]:
        """How often each query matches in each group, or with `by="match"` what it matches."""
        from zhdb.query import freq
        from zhdb.query.search import Search

        typed, limit = dict.fromkeys(listed(queries) or [""]), row_limit(limit)
        searches = [Search.of(q, within, words=words, regex=regex, cql=cql) for q in typed]
        is_by_match = p.is_by_match(by)
        with self._store.reading() as connection:
            chosen = select(connection, listed(books), where, None if is_by_match else by)
            if is_by_match:
                found = freq.freq_by_match(connection, chosen, searches, limit)
            else:
                every = freq.freq(connection, chosen, searches)
                found = rows.Rows(every[:limit], len(every))
            if plot is not None:
                from zhdb.report.frequency_plots import dispersion, slots, trend

                if by is None:
                    _save(dispersion(freq.dispersion_strip(connection, chosen, searches)), plot)
                else:
                    _save(slots(found) if is_by_match else trend(found, by), plot)
            return found

    @verb
    def collocations(
        self,
        word: p.Node,
        *,
        books: p.Books = None,
        where: p.Where = None,
        window: p.Window = 5,
        side: p.Side = "both",
        stopwords: p.Stopwords = None,
        measure: p.Measure = "logdice",
        min_count: p.MinTogether = 3,
        limit: p.Limit = 20,
    ) -> rows.Rows[rows.Collocate]:
        """The words that stand within `window` words of `word`, in the same clause."""
        from zhdb.query.collocations import collocations

        with self._store.reading() as connection:
            chosen, limit = select(connection, listed(books), where), row_limit(limit)
            return collocations(
                connection,
                word,
                chosen,
                window,
                side,
                words_in(stopwords),
                measure,
                min_count,
                limit,
            )

    @verb
    def keywords(
        self,
        book: p.Book = None,
        *,
        books: p.Books = None,
        where: p.Where = None,
        against: p.Reference = None,
        against_where: p.ReferenceWhere = None,
        stopwords: p.Stopwords = None,
        min_count: p.MinCount = 1,
        limit: p.Limit = 20,
    ) -> rows.Rows[rows.Keyword]:
        """The words that a selection uses more than the rest does, or than another."""
        from zhdb.query.keywords import keywords

        with self._store.reading() as connection:
            names, limit = listed([*(listed(book) or ()), *(listed(books) or ())]), row_limit(limit)
            return keywords(
                connection,
                names,
                where,
                listed(against),
                against_where,
                words_in(stopwords),
                min_count,
                limit,
            )

    @listing
    def matrix(
        self,
        *,
        books: p.Books = None,
        where: p.Where = None,
        by: p.ByOrBook = None,
        unit: p.Unit = "word",
        words: p.Commonest = 100,
        stopwords: p.Stopwords = None,
        limit: p.Limit = 0,
    ) -> rows.Listing[rows.Cell]:
        """The count of each of the commonest words in each group, with the zeros."""
        from zhdb.query.matrix import matrix

        with self._store.reading() as connection:
            chosen = select(connection, listed(books), where, _by_or_book(by, where))
            counted = matrix(connection, chosen, unit, words, words_in(stopwords))
        return (yield from counted.cells(row_limit(limit)))

    @listing
    def compare(
        self,
        *,
        books: p.Books = None,
        where: p.Where = None,
        by: p.ByOrBook = None,
        unit: p.Unit = "word",
        words: p.Commonest = 100,
        stopwords: p.Stopwords = None,
        measure: p.Delta = "burrows",
        limit: p.Limit = 0,
        plot: p.PlotFile = None,
        chart: p.Chart = "dendrogram",
    ) -> rows.Listing[rows.Distance]:
        """Delta between each pair of groups, the nearest first."""
        from zhdb.query.compare import compare

        with self._store.reading() as connection:
            chosen = select(connection, listed(books), where, _by_or_book(by, where))
            compared = compare(connection, chosen, unit, words, words_in(stopwords), measure)
        if plot is not None:
            from zhdb.report.style_plots import component_map, dendrogram

            _save((component_map if chart == "map" else dendrogram)(compared, by), plot)
        return (yield from compared.pairs(row_limit(limit)))


def _by_or_book(by: str | None, where: str | None) -> str | None:
    """Whole books need no query to group them."""
    return "book" if by is None and where is not None else by


def _save(plot: "Plot", path: p.AnyPath) -> None:
    from zhdb.report.figures import save

    save(plot, Path(path))
