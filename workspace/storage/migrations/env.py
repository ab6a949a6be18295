"""Runs migrations on the connection, and inside the lock, that schema.py hands over."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
