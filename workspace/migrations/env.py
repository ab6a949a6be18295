"""Runs migrations on the connection, and inside the lock, that workspace.schema hands over."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
