"""The second store format: the trained segmenter, and more of each book's analysis."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "trained_model",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("weights", sa.LargeBinary, nullable=False),
    )
    op.add_column("book_streams", sa.Column("simplified", sa.Text))
    op.add_column("book_streams", sa.Column("sketch", sa.LargeBinary))
