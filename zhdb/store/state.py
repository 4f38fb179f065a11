"""The store's one row of state, and its compiled arrays."""

import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, insert, select

from zhdb.settings import Settings
from zhdb.store import schema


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
    assert state is not None, "a store is created with its state"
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


def read_arrays(connection: Connection, names: Iterable[str]) -> dict[str, NDArray[Any]]:
    query = select(schema.compiled).where(schema.compiled.c.name.in_(names))
    return {
        row.name: np.load(io.BytesIO(row.npy), allow_pickle=False)
        for row in connection.execute(query)
    }
