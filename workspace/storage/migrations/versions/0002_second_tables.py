"""From release 0.1 to 0.2. Each part is a function of its own."""

import json

import sqlalchemy as sa
from alembic import op

from workspace.history.first_format import upgraded_model, upgraded_search, upgraded_step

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
    op.create_table(
        "case_pieces",
        sa.Column("dataset", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("cases", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("dataset", "id", name="pk_case_pieces"),
        sa.ForeignKeyConstraint(
            ["dataset"], ["datasets.id"], name="fk_case_pieces_dataset", ondelete="CASCADE"
        ),
    )
    documents = op.create_table(
        "documents",
        sa.Column("workspace", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("rests_on", sa.Text, nullable=False),
        sa.Column("content", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("workspace", "name", name="pk_documents"),
        sa.ForeignKeyConstraint(
            ["workspace"], ["workspaces.id"], name="fk_documents_workspace", ondelete="CASCADE"
        ),
    )
    for table in ("workspaces", "classes"):
        op.add_column(table, sa.Column("seal_rest", sa.JSON))
    op.add_column("workspaces", sa.Column("tip", sa.Integer, nullable=False, server_default="1"))
    op.execute(
        """UPDATE workspaces SET tip = coalesce((SELECT tip FROM windows
        WHERE workspace = workspaces.id AND person = owner ORDER BY windows.changed DESC LIMIT 1), step)"""
    )
    for column in ("edit", "figures", "origin", "lapses"):
        op.add_column("steps", sa.Column(column, sa.JSON))
    rewrite_histories(documents)
    for column in ("change", "n", "adj_r_squared", "sigma"):
        op.drop_column("steps", column)


def rewrite_histories(documents: sa.Table) -> None:
    """A workspace at a time, so that a large database need not fit in memory."""
    connection, found = op.get_bind(), sa.MetaData()
    workspaces, steps, jobs, classes = (
        sa.Table(name, found, autoload_with=connection) for name in ("workspaces", "steps", "jobs", "classes")
    )
    the_step = (steps.c.workspace == sa.bindparam("of")) & (steps.c.number == sa.bindparam("at"))
    for workspace in connection.scalars(sa.select(workspaces.c.id)).all():
        old = connection.execute(steps.select().where(steps.c.workspace == workspace)).mappings().all()
        new = [
            upgraded_step(dict(row))
            | {"spec": upgraded_model(row["spec"]), "of": workspace, "at": row["number"]}
            for row in old
        ]
        connection.execute(steps.update().where(the_step), new)
        finished = jobs.select().where(jobs.c.workspace == workspace, jobs.c.state == "done")
        done = {job.kind: job for job in connection.execute(finished)}
        if job := done.get("search"):
            noise = done.get("noise")
            check = json.loads(noise.result) if noise and noise.created >= job.created else None
            models = {row["number"]: row["spec"] for row in old}
            if search := upgraded_search(json.loads(job.result), models, job.created, check):
                document = {"name": "search", "rests_on": "cases", "content": search}
                connection.execute(documents.insert().values(workspace=workspace, **document))
    connection.execute(jobs.delete())
    for taught in connection.execute(sa.select(classes.c.id, classes.c.spec)).all():
        this = classes.update().where(classes.c.id == taught.id)
        connection.execute(this.values(spec=upgraded_model(taught.spec)))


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
