"""`export`: the SQL views as CSV or Parquet files, a batch of rows at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from sqlalchemy import Connection

from zhdb.base.progress import Progress
from zhdb.base.rules import require_choice
from zhdb.base.threads import run_ahead
from zhdb.errors import ZhdbError
from zhdb.formats.output import replacing
from zhdb.store.views import VIEW_NAMES, Coded, read_view, view_columns
from zhdb.text.escaping import FORMULA_START

_ARROW_TYPES = {str: pa.string(), int: pa.int64()}


def export(
    connection: Connection,
    folder: Path,
    format: str,
    names: Sequence[str] | None,
    progress: Progress,
) -> list[Path]:
    for name in names or ():
        require_choice("view", name, VIEW_NAMES)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ZhdbError(f"The folder {folder} cannot be made: {error.strerror}.") from None
    paths = [folder / f"{name}.{format}" for name in names or VIEW_NAMES]
    for done, path in enumerate(paths):
        progress("Exporting", done / len(paths))
        schema = pa.schema({n: _ARROW_TYPES[kind] for n, kind in view_columns(path.stem).items()})
        write = _write_csv if format == "csv" else _write_parquet
        with replacing(path) as draft:
            write(draft, schema, run_ahead(_batches(connection, path.stem, schema), 2))
    return paths


def _batches(connection: Connection, view: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    texts = None
    for columns in read_view(connection, view):
        if texts is None and isinstance(columns[0], Coded):
            texts = pa.array(columns[0].texts, pa.string())
        decoded = [pc.take(texts, c.indexes) if isinstance(c, Coded) else c for c in columns]
        yield pa.record_batch(decoded, schema)


def _write_parquet(path: Path, schema: pa.Schema, batches: Iterator[pa.RecordBatch]) -> None:
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _write_csv(path: Path, schema: pa.Schema, batches: Iterator[pa.RecordBatch]) -> None:
    with path.open("wb") as file:
        # Without the byte order mark, Excel reads UTF-8 in the local code page.
        file.write((",".join(schema.names) + "\n").encode("utf-8-sig"))
        for batch in batches:
            safe = pa.record_batch([_spreadsheet_safe(column) for column in batch.columns], schema)
            pyarrow.csv.write_csv(safe, file, pyarrow.csv.WriteOptions(include_header=False))


def _spreadsheet_safe(column: pa.Array) -> pa.Array:
    if (
        column.type != pa.string()
        or not pc.any(pc.match_substring_regex(column, FORMULA_START)).as_py()
    ):
        return column
    return pc.replace_substring_regex(column, FORMULA_START, r"'\0", max_replacements=1)
