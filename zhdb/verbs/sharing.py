"""The verbs that write files for use elsewhere."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from zhdb import parameters as p
from zhdb import rows
from zhdb.base.rules import listed, verb
from zhdb.settings import SettingChanges, Settings
from zhdb.verbs.base import Verbs, paths_in

if TYPE_CHECKING:
    pass


class Sharing(Verbs):
    @verb
    def export(
        self, folder: p.Folder, format: p.ExportFormat = "csv", views: p.Views = None
    ) -> list[Path]:
        """Write the SQL views, or the named ones, as CSV or Parquet. Returns the files."""
        from zhdb.query.export import export

        with self._store.reading() as connection:
            return export(connection, Path(folder), format, listed(views), self._progress)

    @verb
    def count(
        self,
        paths: p.Addresses,
        out: p.OutFolder,
        *,
        encoding: p.Encoding = None,
        include: p.Include = None,
        text: p.TextColumn = None,
        min_count: p.MinWritten = 1,
        scheduler: p.Scheduler = None,
        **settings: Unpack[SettingChanges],
    ) -> list[rows.Entropy]:
        """Write the six count tables of some files as Parquet. The store plays no part."""
        from zhdb.formats.decoding import checked_encoding
        from zhdb.formats.remote import find_inputs
        from zhdb.indexing.count_files import count_files
        from zhdb.indexing.new_books import Options
        from zhdb.query.entropy import from_tallies

        chosen, options = (
            Settings().changed(settings),
            Options(checked_encoding(encoding), text_column=text),
        )
        inputs = find_inputs([os.fspath(path) for path in paths_in(paths)], listed(include))
        return from_tallies(
            count_files(
                inputs, os.fspath(out), chosen, options, min_count, scheduler, self._progress
            )
        )

    @verb
    def report(self, path: p.Page, *, books: p.Books = None, where: p.Where = None) -> None:
        """Write one HTML page that needs nothing else."""
        from zhdb.formats.output import replacing
        from zhdb.query.report import gather
        from zhdb.report.page import render

        with replacing(Path(path)) as draft, self._store.reading() as connection:
            overview = gather(connection, self.path.stem, listed(books), where, self._progress)
            draft.write_text(render(overview), "utf-8")
