"""Alembic's entry point. `zhdb.store.migrate` passes in a connection, already in a transaction."""

from alembic import context

from zhdb.store.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    transactional_ddl=True,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
