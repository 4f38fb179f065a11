"""The store's dictionary as the segmenters' tables: compiling, saving and loading them."""

import io
import zlib
from collections.abc import Collection
from functools import partial

import numpy as np
from sqlalchemy import Connection, insert, select

from zhdb.base.arrays import Floats
from zhdb.base.threads import map_ahead
from zhdb.segment.registry import SEGMENTERS
from zhdb.segment.segmenter import Segmenter
from zhdb.segment.tables import Arrays, Language, Tables, compile_language, compile_tables
from zhdb.segment.version import analysis_version
from zhdb.store import frequencies, schema
from zhdb.store.bulk import expecting_sound_data
from zhdb.store.entries import read_entries
from zhdb.store.state import State


def compile_stored(
    connection: Connection, state: State, language: Language | None = None
) -> Tables:
    """From the stored entries. `language` saves time, if it is at hand."""
    entries = read_entries(connection, state.repeated_frequency)
    return compile_tables(entries, language or compile_language(), _read_trained(connection))


def load_tables(connection: Connection, state: State) -> Tables:
    if state.analysis != analysis_version():  # a reader may not write, so it compiles for itself
        return compile_stored(connection, state)
    return Tables.from_arrays(partial(read_arrays, connection), _read_trained(connection))


def load_segmenter(connection: Connection, tables: Tables, name: str) -> Segmenter:
    """A segmenter for new text, which knows what it has learned from the stored books."""
    return SEGMENTERS[name](tables).for_new_text(partial(frequencies.learned_shares, connection))


def save_trained(connection: Connection, weights: Floats) -> None:
    row = {"id": 1, "weights": weights.astype("<f4").tobytes()}
    connection.execute(insert(schema.trained_model).prefix_with("OR REPLACE"), row)


def _read_trained(connection: Connection) -> Floats:
    weights = connection.scalar(select(schema.trained_model.c.weights))
    with expecting_sound_data():
        return np.frombuffer(weights or b"", "<f4").copy()


def write_arrays(connection: Connection, arrays: Arrays) -> None:
    def packed(name: str) -> dict[str, object]:
        np.save(npy := io.BytesIO(), arrays[name], allow_pickle=False)
        return {"name": name, "npy": zlib.compress(npy.getbuffer(), 1)}  # to a fifth

    for row in map_ahead(packed, arrays):
        connection.execute(insert(schema.compiled).prefix_with("OR REPLACE"), row)


def read_arrays(connection: Connection, names: Collection[str]) -> Arrays:
    query = select(schema.compiled).where(schema.compiled.c.name.in_(names))
    stored = {row.name: row.npy for row in connection.execute(query)}
    with expecting_sound_data():
        unpacked = map_ahead(zlib.decompress, [stored.get(name, b"") for name in names])
        return {name: np.load(io.BytesIO(npy)) for name, npy in zip(names, unpacked, strict=True)}


def are_stored(connection: Connection, tables: Tables) -> bool:
    expected = tables.arrays()
    stored = read_arrays(connection, expected)
    # Logarithms made on another machine may differ in the last bit.
    return all(
        array.shape == stored[name].shape
        and (np.allclose if array.dtype.kind == "f" else np.array_equal)(array, stored[name])
        for name, array in expected.items()
    )
