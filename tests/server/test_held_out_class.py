"""Nothing that a student can open or download has a case that is held out from the class."""

import pytest

from components.sheet import VIEWS
from tests.components.window import Window
from tests.server.test_downloads import KINDS, fetch, unpacked
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.classes import create_class
from workspace.classroom.joining import join_class
from workspace.classroom.people import host_person, new_person
from workspace.history.holdout import Holdout, drawn_rows
from workspace.sharing import become_reader, share, share_key
from workspace.workspaces import fork_workspace, set_holdout

HOLDOUT = Holdout(0.4, seed=123456789)


@pytest.fixture
def prepared(site):
    """Held-out cases are marked in their names, and in entries that the reader's notes quote."""
    held = drawn_rows(HOLDOUT, 20).tolist()
    rows = [[f"Site {row}", row, row * row % 17 + 0.5, row % 7] for row in range(20)]
    for row in held:
        rows[row][0] = rows[row][3] = f"SECRET {row}"
    rows[held[0]][1] = "SECRET stray"
    csv = "name,x,y,z\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    return set_holdout(
        site.store, make_workspace(site.store, host_person(site.store), csv=csv.encode()), HOLDOUT
    )


def everything_seen(site, workspace):
    browser, path = site.browser(workspace.person), f"/w/{workspace.id}"
    seen = [Window(browser, path, options={"tab": tab}).redraw().text.encode() for tab in VIEWS]
    for kind in KINDS:
        answer = fetch(site, workspace, kind)
        assert answer.status_code == 200
        seen.append(unpacked(answer.data))
    return b"".join(seen)


def test_without_the_holdout_they_would_show(site, prepared):
    assert b"SECRET stray" in everything_seen(site, set_holdout(site.store, prepared, None))


@pytest.mark.parametrize("who", ["student", "student's fork", "reader"])
def test_no_page_or_download_shows_a_held_out_case(site, prepared, who):
    store, person = site.store, new_person(site.store)
    if who == "reader":
        share(store, prepared)
        found = become_reader(store, person, share_key(store, prepared))
    else:
        found = join_class(store, person, create_class(store, prepared, "Regression 1", "").key, "Student 1")
    workspace = open_workspace(store, person, found)
    seen = everything_seen(site, fork_workspace(store, workspace) if "fork" in who else workspace)
    assert b"Site " in seen
    assert b"SECRET" not in seen and str(HOLDOUT.seed).encode() not in seen
