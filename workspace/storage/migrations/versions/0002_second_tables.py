"""From release 0.1 to 0.2. Each part is a function of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    upgrade_server()
    upgrade_histories()


def upgrade_server() -> None:
    op.add_column("server", sa.Column("folder", sa.Text))
    op.execute("UPDATE server SET folder = id")
    with op.batch_alter_table("jobs") as jobs:
        jobs.alter_column("workspace", existing_type=sa.Text, nullable=True)


def upgrade_histories() -> None:
    pass
