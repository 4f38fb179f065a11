"""The verbs that train a language model."""

import os
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from zhdb import parameters as p
from zhdb import rows
from zhdb.base.rules import listed, row_limit, verb
from zhdb.store.selection import select
from zhdb.store.state import read_state
from zhdb.verbs.base import input_path
from zhdb.verbs.segmenting import Segmenting

if TYPE_CHECKING:
    from zhdb.query.language_model import LanguageModel, Training
    from zhdb.segment.lines import LineEncoder


class Modelling(Segmenting):
    @verb
    def lm(
        self,
        path: p.ModelFile,
        unit: p.Unit = "word",
        order: p.MaxOrder = 3,
        *,
        books: p.Books = None,
        where: p.Where = None,
        min_count: p.Pruning = 1,
    ) -> list[int]:
        """Write the model as an ARPA file. Returns how many n-grams it has of each order."""
        from zhdb.formats.arpa import write_arpa
        from zhdb.query.language_model import training_text
        from zhdb.stats.backoff_model import list_ngrams

        self._progress("Training", 0)
        with self._store.reading() as connection:
            stream, tokens = training_text(
                connection, select(connection, listed(books), where), unit
            )
        listing = list_ngrams(stream, len(tokens), order, min_count)
        write_arpa(Path(path), tokens, listing, self._progress)
        return listing.sizes

    @verb
    def language_model(
        self,
        unit: p.Unit = "word",
        order: p.MaxOrder = 3,
        *,
        books: p.Books = None,
        where: p.Where = None,
        min_count: p.Pruning = 1,
    ) -> "LanguageModel":
        """The model that `lm` writes, with `score(text)` and `score_many(texts)`."""
        from zhdb.query.language_model import LanguageModel
        from zhdb.stats.backoff_model import build_table, list_ngrams

        (stream, tokens), encoder = self._training(unit, books, where)
        listing = list_ngrams(stream, len(tokens), order, min_count)
        return LanguageModel(encoder, build_table(listing, len(tokens)))

    @verb
    def score(
        self,
        lines: p.ScoredLines,
        unit: p.Unit = "word",
        order: p.MaxOrder = 3,
        *,
        books: p.Books = None,
        where: p.Where = None,
        encoding: p.Encoding = None,
        limit: p.Limit = 0,
    ) -> list[rows.Score]:
        """The bits and perplexity of each of `lines`: a file's path, or the texts themselves."""
        from zhdb.formats.decoding import read_text
        from zhdb.query.language_model import score_once

        if isinstance(lines, str | os.PathLike):
            text = read_text(input_path(lines), encoding).rstrip()
            lines = text.split("\n") if text else []
        texts = list(islice(lines, row_limit(limit)))
        self._progress("Training", 0)
        training, encoder = self._training(unit, books, where)
        return score_once(training, order, encoder, texts)

    def _training(
        self, unit: str, books: p.Books, where: p.Where
    ) -> tuple["Training", "LineEncoder"]:
        from zhdb.query.language_model import training_text
        from zhdb.segment.lines import LineEncoder

        with self._store.reading() as connection:
            training = training_text(connection, select(connection, listed(books), where), unit)
            segmenter = self._segmenter_in(connection) if unit == "word" else None
            return training, LineEncoder(
                training.tokens, read_state(connection).settings, segmenter
            )
