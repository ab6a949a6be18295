"""The SQL tables. A change here needs a migration in migrations/versions, named in REVISION."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)

REVISION = "0002"

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


class Words(TypeDecorator[str]):
    """Text without the NULs and lone surrogates that a database refuses."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Any) -> str | None:
        return value and value.replace("\0", "").encode(errors="replace").decode()


OPTIONAL_JSON = JSON(none_as_null=True)


def required(name: str, kind: Any, *links: ForeignKey, **options: Any) -> Column[Any]:
    return Column(name, kind, *links, nullable=False, **options)


def part_of(name: str, table: str, **options: Any) -> Column[Any]:
    """A reference to the row with which this one is deleted."""
    return required(name, Words, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def holdout_columns() -> list[Column[Any]]:
    return [
        required("seal_share", Double, default=0.0),  # Zero where no case is held out.
        required("seal_seed", BigInteger, default=0),
        required("seal_fitted_before", Boolean, default=False),
        required("seal_spent", Boolean, default=False),
        required("seal_may_open", Boolean, default=True),
        Column("seal_rest", OPTIONAL_JSON),  # Its other fields, such as cases that are listed, not drawn.
    ]


server = Table(
    "server",
    metadata,
    Column("id", Words, primary_key=True),
    required("secret", Words),
    Column("folder", Words),  # Ends the names of this database's folders. A copy of it has its own.
    required("closed", Boolean),
)

people = Table(
    "people",
    metadata,
    Column("id", Words, primary_key=True),
    required("key", Words, unique=True),  # The secret in the cookie and the personal link.
    required("role", Words, index=True),
    required("name", Words, default=""),
    required("created", Double),
)

invitations = Table(
    "invitations", metadata, Column("key", Words, primary_key=True), required("created", Double)
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Words, primary_key=True),
    Column("person", Words, ForeignKey("people.id"), index=True),  # Whose quota it counts against.
    required("name", Words),
    required("bytes", BigInteger),
    required("created", Double),
)

datasets = Table(
    "datasets",
    metadata,
    Column("id", Words, primary_key=True),
    Column("person", Words, ForeignKey("people.id"), index=True),
    Column("upload", Words, ForeignKey("uploads.id"), index=True),
    Column("example", Words),
    required("options", JSON),
    Column("label", Words),
    required("rows", BigInteger),
    required("bytes", BigInteger),
    required("created", Double),
)

case_pieces = Table(
    "case_pieces",
    metadata,
    part_of("dataset", "datasets", primary_key=True),
    Column("id", Words, primary_key=True),  # A digest of the cases.
    required("cases", LargeBinary),
)

classes = Table(
    "classes",
    metadata,
    Column("id", Words, primary_key=True),
    required("instructor", Words, ForeignKey("people.id"), index=True),
    required("name", Words),
    required("task", Words),
    required("code", Words, unique=True),
    required("key", Words, unique=True),
    required("closed", Boolean, default=False),
    required("names_hidden", Boolean, server_default=false()),
    Column("scored", Double),  # When its scores were first shown.
    required("dataset", Words, ForeignKey("datasets.id"), index=True),
    Column("label", Words),
    required("spec", JSON),
    *holdout_columns(),
    required("network", Words),  # A keyed hash of the address from which it was made.
    required("created", Double),
)

workspaces = Table(
    "workspaces",
    metadata,
    Column("id", Words, primary_key=True),
    required("owner", Words, ForeignKey("people.id"), index=True),
    required("name", Words),
    required("dataset", Words, ForeignKey("datasets.id"), index=True),
    Column("label", Words),
    required("step", Integer),
    required("tip", Integer, server_default="1"),  # The step that redo leads towards.
    required("step_count", Integer),
    required("models_searched", Double, default=0.0),  # A count, but 2 ** 70 subsets fit no integer.
    *holdout_columns(),
    Column("share_key", Words, unique=True),
    required("created", Double),
    required("changed", Double),
)

steps = Table(
    "steps",
    metadata,
    part_of("workspace", "workspaces", primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("parent", Integer),
    Column("edit", OPTIONAL_JSON),  # How its model differs from its parent's. Release 0.1 stored none.
    Column("figures", OPTIONAL_JSON),
    Column("origin", OPTIONAL_JSON),
    Column("lapses", OPTIONAL_JSON),
    required("note", Words, default=""),
    required("starred", Boolean, default=False),
    required("time", Double),
    required("spec", JSON),
)

documents = Table(
    "documents",
    metadata,
    part_of("workspace", "workspaces", primary_key=True),
    Column("name", Words, primary_key=True),
    required("rests_on", Words),
    required("content", JSON),
)

windows = Table(
    "windows",
    metadata,
    part_of("workspace", "workspaces", primary_key=True),
    Column("person", Words, primary_key=True),
    Column("id", Words, primary_key=True),
    required("applied", Integer),
    required("step", Integer),
    required("tip", Integer),
    required("selection", LargeBinary),
    required("changed", Double),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Words, primary_key=True),
    # None for a download that is about no one workspace.
    Column("workspace", Words, ForeignKey("workspaces.id", ondelete="CASCADE"), index=True),
    required("person", Words, index=True),
    required("kind", Words),
    required("state", Words),
    required("fraction", Double, default=0.0),
    required("text", Words, default=""),
    Column("result", Text),  # JSON; or, where it failed, the problem and the hint.
    required("created", Double),
    required("beat", Double),
)

readers = Table(
    "readers",
    metadata,
    part_of("workspace", "workspaces", primary_key=True),
    part_of("person", "people", primary_key=True),
)

# The student is whoever owns the workspace, so moving work between people never touches these two tables.
# Nothing cascades into them: the database refuses to delete a class, workspace or step that they name.
enrolments = Table(
    "enrolments",
    metadata,
    Column("workspace", Words, ForeignKey("workspaces.id"), primary_key=True),
    required("class_id", Words, ForeignKey("classes.id")),
    required("name", Words),
    required("number", Integer),  # Shown in place of a hidden name.
    required("network", Words),
    Column("recovery_key", Words, unique=True),
    required("joined", Double),
    UniqueConstraint("class_id", "number"),
)

# Rows are added, and never changed.
hand_ins = Table(
    "hand_ins",
    metadata,
    Column("workspace", Words, ForeignKey("enrolments.workspace"), primary_key=True),
    Column("version", Integer, primary_key=True),
    required("step", Integer),
    required("note", Words),
    Column("document", OPTIONAL_JSON),  # A composed report, as it stood.
    required("time", Double),
    ForeignKeyConstraint(["workspace", "step"], ["steps.workspace", "steps.number"], name="fk_hand_ins_step"),
)

wrong_codes = Table("wrong_codes", metadata, required("who", Words, index=True), required("time", Double))
