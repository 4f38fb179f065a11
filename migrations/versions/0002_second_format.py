"""The second store format: documents, books in parts, the trained segmenter, blocks of trigrams."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_DOCUMENTS = """
    SELECT b.name AS book, d.number, d.title, d.chars, d.words,
        json_patch(b.fields, d.fields) AS fields
    FROM stored_books b JOIN stored_documents d ON d.book_id = b.id"""


def _key(name: str, kind: Any = sa.Integer, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, **options)


def _required(name: str, kind: Any, default: str | None = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def upgrade() -> None:
    op.create_table("trained_model", _key("id"), _required("weights", sa.LargeBinary))
    for column in (
        _required("kind", sa.Text, "text"),
        sa.Column("chapter_pattern", sa.Text),
        _required("fields", sa.Text, "{}"),
        _required("columns", sa.JSON, "[]"),
    ):
        op.add_column("stored_books", column)
    op.create_table(
        "stored_documents",
        _key("book_id"),
        _key("number"),
        *(_required(name, sa.Integer, "0") for name in ("chars", "words")),
        sa.Column("title", sa.Text),
        _required("fields", sa.Text, "{}"),
        sqlite_with_rowid=False,
    )
    op.execute(f"CREATE VIEW documents AS {_DOCUMENTS}")
    _remake_in_parts(
        "book_texts",
        "book_id, text",
        *(_key("book_id"), _key("part")),
        _required("chapters", sa.JSON, "[0]"),
        _required("text", sa.Text),
    )
    _remake_in_parts(
        "book_streams",
        "book_id, stream, marks, reflowed",
        *(_key("book_id"), _key("part")),
        *(sa.Column(name, sa.LargeBinary) for name in ("places", "words")),
        *(_required(name, sa.LargeBinary) for name in ("stream", "marks")),
        *(sa.Column(name, sa.Text) for name in ("reflowed", "simplified")),
        sa.Column("sketch", sa.LargeBinary),
    )
    _remake_in_parts(
        "book_lessons",
        "word, book_id, is_found",
        *(_key("word", sa.Text), _key("book_id", index=True), _key("part")),
        _required("is_found", sa.Boolean),
        sqlite_with_rowid=False,
    )
    for unit, spellings, bits in (("word", "vocabulary", 27), ("char", "alphabet", 21)):
        _add_singles(unit, spellings, bits)


def _add_singles(unit: str, spellings: str, bits: int) -> None:
    """The view gains a second arm, which `count >= 2` skips. Rows with a count of 1 may stay.

    As in the first arm, the joins are stated in both directions, and their order is left free.
    The cast gives both arms one affinity, without which SQLite would not flatten the view.
    """
    table, view, mask = f"{unit}_singles_3", f"{unit}_3grams", (1 << bits) - 1
    op.create_table(
        table,
        _key("gram"),
        *(_required(name, sa.Integer) for name in ("high", "radix", "mask")),
        _required("items", sa.Text),
    )
    query = sa.text("SELECT sql FROM sqlite_master WHERE name = :view")
    first_arm = op.get_bind().scalar(query, {"view": view})
    op.execute(f"DROP VIEW {view}")
    op.execute(f"""{first_arm}
        UNION ALL
        SELECT a.text, b.text, c.text, CAST(1 AS INTEGER) FROM {table} s
        JOIN {spellings} a ON a.id = s.gram >> {bits}
            AND s.gram BETWEEN a.id << {bits} AND a.id << {bits} | {mask}
        JOIN json_each(s.items) j
        JOIN {spellings} b ON b.id = (s.gram & {mask}) + j.value / s.radix
            AND s.gram & {mask} <= +b.id AND +b.id <= s.high
        JOIN {spellings} c ON c.id = j.value % s.radix AND s.mask >> c.id % 63 & 1""")


def _remake_in_parts(name: str, kept: str, *columns: sa.Column[Any], **options: Any) -> None:
    """SQLite cannot change a primary key, and the views would follow a table that is renamed."""
    op.execute(f"CREATE TABLE moved AS SELECT {kept} FROM {name}")
    op.drop_table(name)
    op.create_table(name, *columns, **options)
    op.execute(f"INSERT INTO {name} ({kept}, part) SELECT {kept}, 1 FROM moved")
    op.drop_table("moved")
