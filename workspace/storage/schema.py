"""Brings a database up to date, safely when several servers start together."""

import secrets
import time
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect

from problems import Problem
from workspace.storage.tables import REVISION, people, server

MIGRATION_LOCK = 0x46495454  # Any number, the same on every server.


def new_id() -> str:
    return secrets.token_hex(12)


def new_key() -> str:
    return secrets.token_hex(16)


def revision_of(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or ""


def migrate(engine: Engine) -> None:
    with engine.connect() as connection:
        if revision_of(connection) == REVISION:
            return
    with engine.begin() as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
        found = revision_of(connection)
        if found > REVISION:
            raise Problem("These workspaces were stored by a later Fitting Room.", "Upgrade this one.")
        upgrade(connection)
        if not found:
            identity = {"id": (name := new_id()), "secret": new_key(), "folder": name}
            connection.execute(server.insert().values(closed=False, **identity))
            host = {"id": new_id(), "key": new_key(), "role": "host", "created": time.time()}
            connection.execute(people.insert(), host)


def upgrade(connection: Connection) -> None:
    from alembic import command, config

    configuration = config.Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    configuration.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(configuration, "head")
