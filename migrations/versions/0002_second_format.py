"""The second store format: a place for the trained segmenter."""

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
