"""The store's one row of state."""

import os
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, insert, select

from zhdb.errors import ZhdbError
from zhdb.settings import Settings
from zhdb.store import schema


@dataclass(frozen=True)
class State:
    settings: Settings
    analysis: str
    repeated_frequency: int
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
    row = {
        "id": 1,
        "analysis": state.analysis,
        "surplus": state.repeated_frequency,
        **asdict(state.settings),
    }
    connection.execute(
        insert(schema.state).prefix_with("OR REPLACE"), row | {"stamp": os.urandom(8).hex()}
    )
