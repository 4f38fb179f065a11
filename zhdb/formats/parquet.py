"""Counts as Parquet, with the columns of the views."""

from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from zhdb.base.arrays import Ints
from zhdb.text.characters import to_text
from zhdb.text.spans import Spans

_ROWS_PER_GROUP = 1 << 21


class CountWriter:
    """Tokens go in as ids, and only the distinct ones of each row group are spelled.

    Word i has the id i + 1. With no `words`, ids are code points.
    """

    def __init__(self, file: IO[bytes], unit: str, n: int, words: Spans | None) -> None:
        names = [f"{unit[0]}{place}" for place in range(1, n + 1)]
        coded = pa.dictionary(pa.int32(), pa.string())
        self._schema = pa.schema({**dict.fromkeys(names, coded), "count": pa.int64()})
        self._writer = pyarrow.parquet.ParquetWriter(
            file,
            self._schema,
            store_schema=False,  # so that a reader gets plain strings
            write_statistics=["count"],
            dictionary_pagesize_limit=1 << 30,
        )
        self._words, self._size = words, 0
        self._waiting: list[list[Ints]] = []

    def write(self, columns: list[Ints]) -> None:
        self._waiting.append(columns)
        self._size += len(columns[0])
        if self._size >= _ROWS_PER_GROUP:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        if self._size:
            *tokens, counts = map(np.concatenate, zip(*self._waiting, strict=True))
            table = pa.Table.from_arrays(
                [*map(self._coded, tokens), _numbers(counts.astype(np.int64))], schema=self._schema
            )
            self._writer.write_table(table, self._size)
        self._waiting, self._size = [], 0

    def _coded(self, ids: Ints) -> pa.DictionaryArray:
        is_used = np.zeros(ids.max() + 1, np.bool_)
        is_used[ids] = True
        indexes = (np.cumsum(is_used, dtype=np.int32) - 1).take(ids)
        used = np.flatnonzero(is_used)
        if self._words is None:
            texts = Spans.between(used.astype(np.uint32), np.arange(1, len(used) + 1))
        else:
            texts = self._words[used - 1]
        return pa.DictionaryArray.from_arrays(_numbers(indexes), _strings(texts), safe=False)


# These two go by buffers, because `pa.array` would first load pandas, which takes longer.


def _numbers(values: Ints) -> pa.Array:
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def _strings(texts: Spans) -> pa.Array:
    lines = to_text(texts.packed().points).encode()
    ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) - np.arange(len(texts))
    buffers = np.append(0, ends).astype(np.int32), lines.replace(b"\n", b"")
    return pa.Array.from_buffers(pa.string(), len(texts), [None, *map(pa.py_buffer, buffers)])
