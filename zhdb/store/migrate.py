"""Creating and upgrading a store with Alembic, which is slow to import and so loaded on demand."""

from pathlib import Path

from sqlalchemy import Connection

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the migrations inside the package; a checkout keeps them beside it.
FOLDER = next(
    folder
    for folder in (_PACKAGE / "migrations", _PACKAGE.parent / "migrations")
    if folder.is_dir()
)


def known_revisions() -> list[str]:
    """Newest first."""
    from alembic.script import ScriptDirectory

    return [script.revision for script in ScriptDirectory(str(FOLDER)).walk_revisions()]


def upgrade(connection: Connection) -> None:
    from alembic import command, config

    from zhdb.store.old_books import divide_old_books

    options = config.Config(attributes={"connection": connection})
    options.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(options, "head")
    divide_old_books(connection)
