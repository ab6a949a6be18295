"""Nothing that a student of a sealed class can open or download holds a sealed case."""

import pytest

from components.sheet import VIEWS
from tests.components.window import Window
from tests.server.test_downloads import KINDS, fetch, unpacked
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.classes import create_class
from workspace.classroom.joining import join_class
from workspace.classroom.people import host_person, new_person
from workspace.history.seal import Seal, drawn_rows
from workspace.sharing import become_reader, share, share_key
from workspace.workspaces import fork_workspace, set_seal

SEAL = Seal(0.4, seed=123456789)


@pytest.fixture
def prepared(site):
    """Sealed cases are marked in their names, and in entries that the reader's notes quote."""
    sealed = drawn_rows(SEAL, 20).tolist()
    rows = [[f"Site {row}", row, row * row % 17 + 0.5, row % 7] for row in range(20)]
    for row in sealed:
        rows[row][0] = rows[row][3] = f"SEALED {row}"
    rows[sealed[0]][1] = "SEALED stray"
    csv = "name,x,y,z\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    return set_seal(site.store, make_workspace(site.store, host_person(site.store), csv=csv.encode()), SEAL)


def everything_seen(site, workspace):
    browser, path = site.browser(workspace.person), f"/w/{workspace.id}"
    seen = [Window(browser, path, options={"tab": tab}).redraw().text.encode() for tab in VIEWS]
    for kind in KINDS:
        answer = fetch(site, workspace, kind)
        assert answer.status_code == 200
        seen.append(unpacked(answer.data))
    return b"".join(seen)


def test_without_the_seal_they_would_show(site, prepared):
    assert b"SEALED stray" in everything_seen(site, set_seal(site.store, prepared, None))


@pytest.mark.parametrize("who", ["student", "student's fork", "reader"])
def test_no_page_or_download_shows_a_sealed_case(site, prepared, who):
    store, person = site.store, new_person(site.store)
    if who == "reader":
        share(store, prepared)
        found = become_reader(store, person, share_key(store, prepared))
    else:
        found = join_class(store, person, create_class(store, prepared, "Regression 1", "").key, "Student 1")
    workspace = open_workspace(store, person, found)
    seen = everything_seen(site, fork_workspace(store, workspace) if "fork" in who else workspace)
    assert b"Site " in seen
    assert b"SEALED" not in seen and str(SEAL.seed).encode() not in seen
