"""Jobs run in workers, and never stay running once their worker or server is gone."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from problems import Problem
from tests.workspace.jobs import job_functions
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.jobs import runner as jobs
from workspace.jobs.runner import cancel_job, find_job, latest_job, start_job
from workspace.storage import tables
from workspace.workspaces import count_searched


def eventually(look):
    deadline = time.monotonic() + 90
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def job_of(store, workspace, job_id):
    return find_job(store, tables.jobs.c.workspace == workspace.id, tables.jobs.c.id == job_id)


def finished(store, workspace, job_id):
    eventually(lambda: not job_of(store, workspace, job_id).active)
    return job_of(store, workspace, job_id)


def has_ended(pid_file):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid_file.read_text()], capture_output=True).stdout
    return state.strip()[:1] in (b"", b"Z")


def test_a_job_starts_at_the_commit_and_stores_its_result(store, workspace):
    def count(result):
        count_searched(store, workspace, result["total"])

    with pytest.raises(Problem), store.transaction():
        start_job(store, workspace, "search", job_functions.total, "x", on_done=count)
        raise Problem("Rolled back.", "")
    assert latest_job(store, workspace, "search") is None
    with store.transaction():
        job_id = start_job(store, workspace, "search", job_functions.total, "x", on_done=count)
    job = finished(store, workspace, job_id)
    assert (job.state, job.result["total"]) == ("done", 36) and job.result["nice"] >= 15
    assert open_workspace(store, workspace.person, workspace.id).models_searched == 36


def test_a_refusal_or_a_dead_worker_is_a_problem(open_store):
    workspace = make_workspace(store := open_store())
    for function, message in (
        (job_functions.crash, "stopped unexpectedly"),
        (job_functions.refuse, "Too few"),
        (job_functions.exhaust_memory, "out of memory"),
        (job_functions.total, "fault of its own"),  # It is given no column.
    ):
        job = finished(store, workspace, start_job(store, workspace, "search", function))
        assert job.state == "failed" and message in job.problem.problem


def test_the_pool_is_bounded_and_another_server_can_cancel(open_store, tmp_path):
    store, other = open_store(workers=1), open_store()
    workspace = make_workspace(store)
    endless = start_job(store, workspace, "search", job_functions.for_ever, tmp_path / "pid")
    eventually(lambda: job_of(other, workspace, endless).text == "Half way")
    queued = start_job(store, workspace, "shuffle", job_functions.total, "x")
    time.sleep(0.5)
    assert job_of(other, workspace, queued).state == "waiting"
    cancel_job(other, workspace, endless)
    assert finished(other, workspace, queued).state == "done"
    assert job_of(store, workspace, endless).state == "cancelled" and has_ended(tmp_path / "pid")


def test_no_thread_waits_on_a_workers_input_during_a_call(open_store):
    workspace = make_workspace(store := open_store())
    job_id = start_job(store, workspace, "search", job_functions.input_is_free)
    assert finished(store, workspace, job_id).result is True


def test_cancelling_ends_a_reader_that_the_worker_started(open_store, tmp_path):
    workspace, pid_file = make_workspace(store := open_store()), tmp_path / "pid"
    job_id = start_job(store, workspace, "search", job_functions.hang_in_a_reader, pid_file)
    eventually(lambda: pid_file.exists() and pid_file.read_text())
    cancel_job(store, workspace, job_id)
    eventually(lambda: has_ended(pid_file))


SERVER = """
import sys, time
from settings import Settings
from tests.workspace.jobs.job_functions import for_ever
from workspace import access
from workspace.classroom import people
from workspace.jobs import runner as jobs
from workspace.storage import store
server = store.Store(Settings(home=sys.argv[1]))
workspace = access.open_workspace(server, people.person_with_key(server, sys.argv[2]), sys.argv[3])
jobs.start_job(server, workspace, "search", for_ever, sys.argv[4])
time.sleep(120)
"""


def test_a_killed_server_leaves_no_worker_and_no_running_job(open_store, tmp_path, monkeypatch):
    workspace = make_workspace(store := open_store())
    arguments = [store.home, workspace.person.key, workspace.id, tmp_path / "pid"]
    with subprocess.Popen(
        [sys.executable, "-c", SERVER, *arguments], cwd=Path(__file__).parents[3]
    ) as server:
        try:
            eventually(lambda: (job := latest_job(store, workspace, "search")) and job.text)
        finally:
            server.kill()
    eventually(lambda: has_ended(tmp_path / "pid"))
    monkeypatch.setattr(jobs, "LOST_SECONDS", 0)
    assert "server stopped" in latest_job(store, workspace, "search").problem.problem
