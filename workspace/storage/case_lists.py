"""Long lists of cases, stored in pieces beside their dataset, once however many steps name them."""

import zlib
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select
from sqlalchemy.dialects import postgresql, sqlite

from analysis.case_list import CaseList, joined_pieces, piece_bytes
from workspace.refusals import NotFound
from workspace.storage.cache import BoundedCache
from workspace.storage.store import MEGABYTE, Store
from workspace.storage.tables import case_pieces

# By content, so it never goes out of date.
RECENT: BoundedCache[CaseList] = BoundedCache(512, 64 * MEGABYTE, lambda cases: cases.numbers.nbytes)


@dataclass(frozen=True)
class StoredLists:
    store: Store
    dataset_id: str

    def put(self, cases: CaseList) -> None:
        insert = sqlite.insert if self.store.engine.name == "sqlite" else postgresql.insert
        with self.store.transaction() as connection:
            known = set(connection.scalars(select(case_pieces.c.id).where(self._among(*cases.pieces))))
            rows = [
                {"dataset": self.dataset_id, "id": name, "cases": zlib.compress(piece_bytes(piece), 1)}
                for name, piece in cases.pieces.items()
                if name not in known
            ]
            if rows:
                connection.execute(insert(case_pieces).on_conflict_do_nothing(), rows)

    def get(self, pieces: tuple[str, ...]) -> CaseList:
        def load() -> CaseList:
            query = select(case_pieces.c.id, case_pieces.c.cases).where(self._among(*pieces))
            with self.store.transaction() as connection:
                found = {row.id: row.cases for row in connection.execute(query)}
            if len(found) < len(pieces):
                raise NotFound("This workspace has been deleted.", "Open another from the start page.")
            return joined_pieces(zlib.decompress(found[name]) for name in pieces)

        return RECENT.get(pieces, load)

    def _among(self, *pieces: str) -> ColumnElement[bool]:
        return (case_pieces.c.dataset == self.dataset_id) & case_pieces.c.id.in_(pieces)
