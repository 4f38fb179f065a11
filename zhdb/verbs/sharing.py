"""The verbs that write files for use elsewhere."""

from pathlib import Path
from typing import TYPE_CHECKING

from zhdb import parameters as p
from zhdb.parameters import listed, verb
from zhdb.verbs.base import Verbs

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
    def report(self, path: p.Page, *, books: p.Books = None, where: p.Where = None) -> None:
        """Write one HTML page that needs nothing else."""
        from zhdb.formats.output import replacing
        from zhdb.query.report import gather
        from zhdb.report.page import render

        with replacing(Path(path)) as draft, self._store.reading() as connection:
            overview = gather(connection, self.path.stem, listed(books), where, self._progress)
            draft.write_text(render(overview), "utf-8")
