"""The SQL views as CSV or Parquet files, a batch of rows at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from sqlalchemy import Connection

from zhdb.base.progress import Progress
from zhdb.base.threads import run_ahead
from zhdb.errors import ZhdbError, require_choice
from zhdb.formats.output import replacing
from zhdb.store import counts, views
from zhdb.store.schema import COUNTS, VIEWS
from zhdb.store.vocabulary import read_spellings
from zhdb.text.escaping import FORMULA_START

FORMATS = ("csv", "parquet")

_NGRAM_VIEWS = {table.view.name: key for key, table in COUNTS.items()}


def export(
    connection: Connection,
    folder: Path,
    format: str,
    names: Sequence[str] | None,
    progress: Progress,
) -> list[Path]:
    require_choice("export format", format, FORMATS)
    for name in names or ():
        require_choice("view", name, VIEWS)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ZhdbError(f"The folder {folder} cannot be made: {error.strerror}.") from None
    paths = [folder / f"{name}.{format}" for name in names or VIEWS]
    for done, path in enumerate(paths):
        progress("Exporting", done / len(paths))
        types = {str: pa.string(), int: pa.int64()}
        schema = pa.schema((c.name, types[c.type.python_type]) for c in VIEWS[path.stem].columns)
        batches = (pa.record_batch(columns, schema) for columns in _batches(connection, path.stem))
        with replacing(path) as draft:
            (_write_csv if format == "csv" else _write_parquet)(
                draft, schema, run_ahead(batches, 2)
            )
    return paths


def _batches(connection: Connection, view: str) -> Iterator[Sequence[object]]:
    if view not in _NGRAM_VIEWS:
        yield from views.read_view(connection, view)
        return
    # Arrow looks up the text of millions of ids far faster than the view's joins do.
    unit, n = _NGRAM_VIEWS[view]
    ids, texts = read_spellings(connection, unit)
    spellings, indexes = pa.array(texts, pa.string()), np.zeros(ids.max(initial=0) + 1, np.int32)
    indexes[ids] = np.arange(len(ids))
    for tokens, uses in counts.read_ngrams(connection, unit, n):
        yield [*(spellings.take(indexes[place]) for place in tokens), uses]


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
