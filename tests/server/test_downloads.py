"""The download routes: who may use them, what they are called, and that sealed cases stay in."""

import io
import json
from zipfile import ZipFile, is_zipfile

import pytest

from reports.exports import EXPORTS
from tests.workspace.stores import make_workspace
from workspace.classroom.people import new_person
from workspace.history.seal import Seal
from workspace.sharing import become_reader, share, share_key
from workspace.storage.datasets import dataset_of
from workspace.workspaces import recent_workspaces, rename_workspace, set_seal

KINDS = [*EXPORTS, "fittingroom"]


def fetch(site, workspace, ending, person=None):
    return site.browser(person or workspace.person).get(f"/w/{workspace.id}/export.{ending}", buffered=True)


def unpacked(content):
    if not is_zipfile(io.BytesIO(content)):
        return content
    with ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_a_stranger_gets_nothing(site):
    workspace, stranger = make_workspace(site.store), new_person(site.store)
    assert {fetch(site, workspace, kind, stranger).status_code for kind in KINDS} == {404}


def test_sealed_cases_stay_in(site):
    store = site.store
    rows = "".join(f"Site {100 + x},{x},{x * x % 17 + 0.5},{x % 3 or ''}\n" for x in range(20))
    owned = make_workspace(store, formula="y ~ x + z", csv=f"name,x,y,z\n{rows}".encode())
    owned = set_seal(store, owned, Seal(0.4, seed=123456789))
    share(store, owned)
    reader = new_person(store)
    become_reader(store, reader, share_key(store, owned))
    visible = set(dataset_of(store, owned).cases.tolist())

    def revealed(content):
        return {case for case in range(1, 21) if f"Site {99 + case}".encode() in unpacked(content)}

    for kind in EXPORTS:
        found = revealed(fetch(site, owned, kind).data)
        assert found == visible if kind in ("csv", "xlsx", "zip") else set() < found <= visible, kind
    assert len(revealed(fetch(site, owned, "fittingroom").data)) == 20

    client = site.browser(reader)
    client.post(f"/w/{owned.id}/fork")
    for workspace in (owned, recent_workspaces(store, reader)[0]):
        saved = fetch(site, workspace, "fittingroom", reader).data
        assert revealed(saved) == visible
        assert b"123456789" not in unpacked(saved)
    assert client.post("/upload?name=renamed.zip", data=saved).status_code == 200
    assert set(dataset_of(store, recent_workspaces(store, reader)[0]).cases.tolist()) == visible


def test_the_file_name_is_safe_in_a_header(site):
    workspace = rename_workspace(site.store, make_workspace(site.store), '../é"; x=\\体.csv')
    assert fetch(site, workspace, "csv").headers["Content-Disposition"] == (
        'attachment; filename="_ _ x_ _ with fits.csv"; '
        "filename*=UTF-8''%C3%A9%20%3B%20x%3D%20%E4%BD%93%20with%20fits.csv"
    )


def test_progress_comes_before_the_file_and_nothing_is_left_behind(site):
    workspace = make_workspace(site.store)
    stored = set(site.store.folder.iterdir())
    plain, answer = fetch(site, workspace, "csv").data, fetch(site, workspace, "csv?progress").data
    assert answer.endswith(plain)
    *fractions, last = map(json.loads, answer.removesuffix(plain).splitlines())
    assert last == {"name": "Sites with fits.csv", "size": len(plain)}
    assert all(0 <= line["fraction"] <= 1 for line in fractions)
    assert set(site.store.folder.iterdir()) == stored


def test_an_abandoned_download_frees_its_worker_and_leaves_nothing(open_site):
    site = open_site(workers=1)
    rows = "".join(f"{x},{x % 7}\n" for x in range(60_000))
    workspace = make_workspace(site.store, csv=f"x,y\n{rows}".encode())
    stored = set(site.store.folder.iterdir())
    answer = site.browser(workspace.person).get(f"/w/{workspace.id}/export.xlsx?progress")
    while not json.loads(next(answer.response))["fraction"]:
        pass
    assert set(site.store.folder.iterdir()) > stored
    answer.close()
    assert fetch(site, workspace, "csv").status_code == 200
    assert set(site.store.folder.iterdir()) == stored


@pytest.mark.parametrize(
    ("ending", "words"),
    [("zip", "Step 1: The model has no response"), ("html?step=7", "no such step"), ("pdf", "no such kind")],
)
def test_what_cannot_be_exported_gets_a_message(site, ending, words):
    answer = fetch(site, make_workspace(site.store, formula=None), ending)
    assert answer.status_code in (400, 404)
    assert words in answer.json["problem"]
