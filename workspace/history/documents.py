"""Values that belong to a workspace beside its steps, and go with it into its copies and its file."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, Literal, TypeVar

from sqlalchemy import Text, cast, select
from sqlalchemy.dialects import postgresql, sqlite

from analysis.model.as_json import from_json, to_json
from workspace.access import Workspace
from workspace.storage.store import Store
from workspace.storage.tables import documents

Value = TypeVar("Value")
# What must stay the same for a document to hold: the cases in view, which a hold-out changes; the data, which
# replacing them changes; or only the steps' numbers, which nothing changes.
Basis = Literal["cases", "data", "steps"]


@dataclass(frozen=True)
class Document(Generic[Value]):
    """A kind of document, of which a workspace has at most one. Its value is a frozen dataclass."""

    name: str
    kind: type[Value]
    rests_on: Basis

    def of(self, store: Store, workspace: Workspace) -> Value | None:
        this = (documents.c.workspace == workspace.id) & (documents.c.name == self.name)
        with store.transaction() as connection:
            text = connection.scalar(select(cast(documents.c.content, Text)).where(this))
        value: Value | None = _read(self, text) if text else None
        return value

    def put(self, store: Store, workspace: Workspace, value: Value) -> None:
        put_documents(store, workspace, [StoredDocument(self.name, self.rests_on, to_json(value))])


@lru_cache(maxsize=32)
def _read(document: Document[Any], text: str) -> Any:
    return from_json(document.kind, json.loads(text))


@dataclass(frozen=True)
class StoredDocument:
    """Any document, as it is copied without being understood."""

    name: str
    rests_on: Basis
    content: dict[str, Any]


def documents_of(store: Store, workspace: Workspace) -> list[StoredDocument]:
    query = documents.select().where(documents.c.workspace == workspace.id).order_by(documents.c.name)
    with store.transaction() as connection:
        return [StoredDocument(row.name, row.rests_on, row.content) for row in connection.execute(query)]


def put_documents(store: Store, workspace: Workspace, some: list[StoredDocument]) -> None:
    workspace.require("edit")
    insert = sqlite.insert if store.engine.name == "sqlite" else postgresql.insert
    with store.transaction() as connection:
        for document in some:
            added = insert(documents).values(workspace=workspace.id, **vars(document))
            connection.execute(
                added.on_conflict_do_update(index_elements=documents.primary_key, set_=vars(document))
            )


def drop_documents(store: Store, workspace: Workspace, *changed: Basis) -> None:
    workspace.require("edit")
    outdated = (documents.c.workspace == workspace.id) & documents.c.rests_on.in_(changed)
    with store.transaction() as connection:
        connection.execute(documents.delete().where(outdated))
