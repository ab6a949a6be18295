"""The download routes: who may use them, what they are called, and that held-out cases stay in."""

import base64
import gzip
import io
import json
from zipfile import ZipFile, is_zipfile

from werkzeug.http import parse_options_header

from reports.exports import EXPORTS
from tests.components.window import upload
from tests.server.site import downloaded, started_download
from tests.workspace.jobs.test_jobs import eventually
from tests.workspace.stores import CSV, make_workspace
from workspace.classroom.people import new_person
from workspace.history.holdout import Holdout
from workspace.jobs.downloads import download_of
from workspace.sharing import become_reader, share, share_key
from workspace.storage import files
from workspace.storage.datasets import dataset_of
from workspace.workspaces import delete_workspace, recent_workspaces, rename_workspace, set_holdout

KINDS = [*EXPORTS, "fittingroom"]


def fetch(site, workspace, kind, person=None, **form):
    return downloaded(site.browser(person or workspace.person), f"/w/{workspace.id}/export.{kind}", **form)


def ended(site, workspace, job_id):
    eventually(lambda: not download_of(site.store, workspace.person, job_id).active)
    return download_of(site.store, workspace.person, job_id)


def files_kept(site):
    return {path.name.split(".")[1] for path in site.store.spool.glob("download.*")}


def unpacked(content):
    if b'"nbformat"' in content[-100:]:
        packed = "".join(json.loads(content)["cells"][1]["source"]).split('"""')[1]
        return content + gzip.decompress(base64.b64decode(packed))
    if not is_zipfile(io.BytesIO(content)):
        return content
    with ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_a_stranger_gets_nothing(site):
    workspace, stranger = make_workspace(site.store), new_person(site.store)
    browser = site.browser(stranger)
    assert {browser.post(f"/w/{workspace.id}/export.{kind}").status_code for kind in KINDS} == {404}
    job_id = started_download(site.browser(workspace.person), f"/w/{workspace.id}/export.csv")
    browser.post(f"/downloads/{job_id}/cancel")
    assert ended(site, workspace, job_id).state == "done"
    assert browser.get(f"/downloads/{job_id}").status_code == 404


def test_the_original_file_is_left_out_unless_asked_for(site):
    workspace = make_workspace(site.store)
    for asked, expected in (
        ({}, False),
        ({"export.original": "false"}, False),
        ({"export.original": "true"}, True),
    ):
        assert (CSV in unpacked(fetch(site, workspace, "fittingroom", **asked).data)) == expected


def test_held_out_cases_stay_in(site):
    store = site.store
    rows = "".join(f"Site {100 + x},{x},{x * x % 17 + 0.5},{x % 3 or ''}\n" for x in range(20))
    owned = make_workspace(store, formula="y ~ x + z", csv=f"name,x,y,z\n{rows}".encode())
    owned = set_holdout(store, owned, Holdout(0.4, seed=123456789))
    share(store, owned)
    reader = new_person(store)
    become_reader(store, reader, share_key(store, owned))
    visible = set(dataset_of(store, owned).cases.tolist())

    def revealed(content):
        return {case for case in range(1, 21) if f"Site {99 + case}".encode() in unpacked(content)}

    for kind in EXPORTS:
        found = revealed(fetch(site, owned, kind).data)
        if kind in ("tex", "md"):  # A table of models names no case.
            assert found == set()
        else:
            assert (
                found == visible if kind in ("csv", "xlsx", "zip", "ipynb") else set() < found <= visible
            ), kind
    assert len(revealed(fetch(site, owned, "fittingroom").data)) == 20

    client = site.browser(reader)
    client.post(f"/w/{owned.id}/fork")
    for workspace in (owned, recent_workspaces(store, reader)[0]):
        saved = fetch(site, workspace, "fittingroom", reader, **{"export.original": "true"}).data
        assert revealed(saved) == visible
        assert b"123456789" not in unpacked(saved)
    assert upload(client, "renamed.zip", saved).startswith("/w/")
    assert set(dataset_of(store, recent_workspaces(store, reader)[0]).cases.tolist()) == visible


def test_the_file_name_is_safe_in_a_header(site):
    workspace = rename_workspace(site.store, make_workspace(site.store), '../é"; x=\\体.csv')
    header = fetch(site, workspace, "csv").headers["Content-Disposition"]
    assert header.isascii()
    assert parse_options_header(header) == ("attachment", {"filename": "é ; x= 体 with fits.csv"})


def test_few_files_are_kept_and_none_for_long_or_past_their_workspace(site, monkeypatch):
    workspace, other = make_workspace(site.store), make_workspace(site.store)
    for _ in range(6):
        fetch(site, workspace, "csv")
    eventually(lambda: len(files_kept(site)) == 4)
    fetch(site, other, "csv")
    delete_workspace(site.store, workspace)
    files.sweep(site.store)
    assert len(files_kept(site)) == 1
    monkeypatch.setattr(files, "DOWNLOAD_SECONDS", -1)
    files.sweep(site.store)
    assert not files_kept(site)


def test_a_cancelled_export_frees_its_worker_and_leaves_nothing(open_site):
    site = open_site(workers=1)
    rows = "".join(f"{x},{x % 7}\n" for x in range(60_000))
    workspace = make_workspace(site.store, csv=f"x,y\n{rows}".encode())
    browser = site.browser(workspace.person)
    job_id = started_download(browser, f"/w/{workspace.id}/export.xlsx")
    eventually(lambda: download_of(site.store, workspace.person, job_id).fraction)
    assert files_kept(site) == {job_id}
    browser.post(f"/downloads/{job_id}/cancel")
    assert fetch(site, workspace, "csv").status_code == 200
    eventually(lambda: job_id not in files_kept(site))
    assert ended(site, workspace, job_id).state == "cancelled"


def test_what_cannot_be_exported_gets_a_message(site):
    workspace = make_workspace(site.store, formula=None)
    browser, address = site.browser(workspace.person), f"/w/{workspace.id}/export"
    assert "no such step" in browser.post(f"{address}.html", data={"export.steps": 7}).json["problem"]
    assert "no such kind" in browser.post(f"{address}.pdf").json["problem"]
    failed = ended(site, workspace, started_download(browser, f"{address}.zip"))
    assert "Step 1: The model has no response" in failed.problem.problem
