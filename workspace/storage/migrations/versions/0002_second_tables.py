"""From release 0.1 to 0.2. Each part is a function of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    upgrade_server()
    upgrade_histories()
    upgrade_classes()


def upgrade_server() -> None:
    op.add_column("server", sa.Column("folder", sa.Text))
    op.execute("UPDATE server SET folder = id")
    with op.batch_alter_table("jobs") as jobs:
        jobs.alter_column("workspace", existing_type=sa.Text, nullable=True)


def upgrade_histories() -> None:
    pass


def upgrade_classes() -> None:
    """It comes last, since its keys forbid rebuilding the tables of classes, workspaces and steps."""
    op.add_column("classes", sa.Column("names_hidden", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("classes", sa.Column("scored", sa.Double))
    op.create_table(
        "enrolments",
        sa.Column("workspace", sa.Text, nullable=False),
        sa.Column("class_id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("network", sa.Text, nullable=False),
        sa.Column("recovery_key", sa.Text),
        sa.Column("joined", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("workspace", name="pk_enrolments"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.id"], name="fk_enrolments_workspace"),
        sa.ForeignKeyConstraint(["class_id"], ["classes.id"], name="fk_enrolments_class_id"),
        sa.UniqueConstraint("class_id", "number", name="uq_enrolments_class_id"),
        sa.UniqueConstraint("recovery_key", name="uq_enrolments_recovery_key"),
    )
    op.create_table(
        "hand_ins",
        sa.Column("workspace", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("step", sa.Integer, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("document", sa.JSON),
        sa.Column("time", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("workspace", "version", name="pk_hand_ins"),
        sa.ForeignKeyConstraint(["workspace"], ["enrolments.workspace"], name="fk_hand_ins_workspace"),
        sa.ForeignKeyConstraint(
            ["workspace", "step"], ["steps.workspace", "steps.number"], name="fk_hand_ins_step"
        ),
    )
    op.execute(
        """INSERT INTO enrolments (workspace, class_id, name, number, network, recovery_key, joined)
        SELECT workspace, class_id, name, row_number() OVER (PARTITION BY class_id ORDER BY workspace),
            network, recovery_key, joined
        FROM students"""
    )
    op.execute(
        """INSERT INTO hand_ins (workspace, version, step, note, time)
        SELECT workspace, 1, handed_step, handed_note, handed_time FROM students WHERE handed_step > 0"""
    )
    op.drop_table("students")
