"""The store's one row of state, and its compiled arrays."""

import io
import os
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, insert, select

from zhdb.errors import ZhdbError
from zhdb.settings import Settings
from zhdb.store import schema
from zhdb.store.bulk import expecting_sound_data


@dataclass(frozen=True)
class State:
    settings: Settings
    analysis: str
    surplus: int
    stamp: str = ""


def find_state(connection: Connection) -> State | None:
    """None only in the transaction that creates the store."""
    row = connection.execute(select(schema.state)).one_or_none()
    if row is None:
        return None
    settings = Settings(row.segmenter, row.boundary, row.script, tuple(row.ignore))
    return State(settings, row.analysis, row.surplus, row.stamp)


def read_state(connection: Connection) -> State:
    state = find_state(connection)
    if state is None:
        raise ZhdbError("The store has lost its settings. Restore it from a backup.")
    return state


def write_state(connection: Connection, state: State) -> None:
    row = {"id": 1, "analysis": state.analysis, "surplus": state.surplus, **asdict(state.settings)}
    connection.execute(
        insert(schema.state).prefix_with("OR REPLACE"), row | {"stamp": os.urandom(8).hex()}
    )


def write_arrays(connection: Connection, arrays: Mapping[str, NDArray[Any]]) -> None:
    for name, array in arrays.items():
        np.save(npy := io.BytesIO(), array, allow_pickle=False)
        row = {"name": name, "npy": npy.getvalue()}
        connection.execute(insert(schema.compiled).prefix_with("OR REPLACE"), row)


def read_arrays(connection: Connection, names: Collection[str]) -> dict[str, NDArray[Any]]:
    query = select(schema.compiled).where(schema.compiled.c.name.in_(names))
    stored = {row.name: row.npy for row in connection.execute(query)}
    with expecting_sound_data():
        return {
            name: np.load(io.BytesIO(stored.get(name, b"")), allow_pickle=False) for name in names
        }
