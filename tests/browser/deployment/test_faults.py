"""When a server, the database or the disk fails, no edit is lost or doubled, and the page says why."""

import errno
import os
import subprocess
import time

import pandas as pd
import pytest
import requests

from tests.browser.driver import Server
from tests.workspace.jobs.test_jobs import eventually
from workspace.storage.disk import RESERVE_BYTES, RESERVE_FILE

CALLBACKS = "**/_dash-update-component*"
# Going back twice, or not at all, would leave another model and another history.
HISTORY = ["− ACIDCONC", "− WATERTEMP", "− AIRFLOW"]
FORMULA = "STACKLOSS ~ WATERTEMP"


def begin(user, server):
    user.example(server, "stackloss").tick("ACIDCONC", "WATERTEMP")


def edit_without_waiting(user):
    user.page.get_by_role("button", name="Undo", exact=True).click()
    user.page.get_by_role("checkbox", name="AIRFLOW", exact=True).click()


def changes(user):
    return user.page.locator(".step .change").all_inner_texts()[1:]


def assert_each_edit_counted_once(user):
    assert (user.settle().formula(), changes(user)) == (FORMULA, HISTORY)
    assert user.page.locator(".notices .alert").count() == 0
    assert (user.open(user.page.url).formula(), changes(user)) == (FORMULA, HISTORY)


def wait_for_notice(user, words):
    user.page.locator(".notices .alert", has_text=words).wait_for()


def fail_before_answering(user, fail):
    """The next Undo is stored; then comes the failure, and its answer never arrives."""
    stored = []

    def intercept(route):
        if stored or "Undo" not in route.request.post_data:
            return route.continue_()
        stored.append(route.fetch().status)
        fail()
        route.abort()

    user.page.route(CALLBACKS, intercept)
    return stored


def write_cases(path, count):
    path.write_text("x,y\n" + "".join(f"{case},{case % 7}.5\n" for case in range(count)))
    return path


def test_a_server_killed_between_storing_an_edit_and_answering(user, own_server):
    begin(user, own_server)
    stored = fail_before_answering(user, own_server.kill)
    edit_without_waiting(user)
    wait_for_notice(user, "The server cannot be reached. Your last 2 changes are kept here.")
    own_server.start()
    assert_each_edit_counted_once(user)
    assert stored == [200]


def test_a_server_killed_during_an_upload(user, own_server, tmp_path):
    file = write_cases(tmp_path / "large.csv", 200_000)
    begin(user, own_server)
    earlier, network = user.page.url, user.context.new_cdp_session(user.open(own_server.address).page)
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000}
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", slow)
    user.page.locator("input[type=file]").first.set_input_files(file)
    user.page.locator("#uploading [role=progressbar]:not([aria-valuenow='0'])").wait_for()
    own_server.kill()
    network.send("Network.emulateNetworkConditions", slow | {"uploadThroughput": -1})
    wait_for_notice(user, "The file did not reach the server. Nothing was changed.")
    own_server.start()
    assert "large.csv" not in user.open(own_server.address).text("main")
    assert "200,000 cases" in user.upload(own_server, file).text(".headline")
    assert changes(user.open(earlier)) == HISTORY[:2]


def test_a_server_killed_while_it_reads_an_upload(user, own_server, tmp_path):
    file = write_cases(tmp_path / "large.csv", 1_000_000)
    user.open(own_server.address).page.locator("input[type=file]").first.set_input_files(file)
    deadline = time.monotonic() + 60
    while not any(path.is_file() for path in own_server.home.glob("data-*/**/*")):
        assert time.monotonic() < deadline
    own_server.kill()
    wait_for_notice(user, "The file did not reach the server.")
    own_server.start()
    assert "1,000,000 cases" in user.upload(own_server, file).text(".headline")


CUT_THE_FIRST_UNDO_SHORT = """{
  const whole = window.fetch;
  window.fetch = async (address, settings) => {
    const answer = await whole(address, settings);
    if (window.cut || !String(settings?.body).includes("Undo")) return answer;
    window.cut = true;
    return new Response(new ReadableStream({ pull: (body) => body.error(new TypeError("Cut short")) }));
  };
}"""


def test_an_answer_cut_short_is_asked_for_again(user, server):
    user.context.add_init_script(CUT_THE_FIRST_UNDO_SHORT)
    begin(user, server)
    edit_without_waiting(user)
    assert user.settle().page.evaluate("window.cut")
    assert_each_edit_counted_once(user)


def test_one_of_two_replicas_killed(user, cluster):
    begin(user, cluster)
    stored = fail_before_answering(user, cluster.replicas[0].kill)
    edit_without_waiting(user)
    assert_each_edit_counted_once(user)
    assert stored == [200]


def test_postgresql_crashed_and_restarted(user, cluster):
    begin(user, cluster)
    stored = fail_before_answering(user, lambda: cluster.control_database("stop"))
    try:
        edit_without_waiting(user)
        wait_for_notice(user, "cannot reach its database. Your last 2 changes are kept here.")
        assert cluster.health() == 503
    finally:
        cluster.control_database("restart")
    assert_each_edit_counted_once(user)
    assert (stored, cluster.health()) == ([200], 200)


@pytest.fixture
def small_disk(need, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk]
    need(os.name == "posix" and subprocess.run(mount).returncode == 0, "The right to mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def cramped_server(small_disk, tmp_path):
    """Its log stays on the large disk."""
    (small_disk / "home").mkdir()
    (tmp_path / "home").symlink_to(small_disk / "home")
    running = Server(tmp_path / "home")
    yield running
    running.kill()


def fill(disk, leaving=0):
    """Returns the file that takes up the room."""
    reserve = disk / "home" / RESERVE_FILE
    eventually(lambda: reserve.exists() and reserve.stat().st_size == RESERVE_BYTES)
    with pytest.raises(OSError) as refusal, (disk / "filler").open("wb", buffering=0) as filler:
        for _ in range(10_000):
            filler.write(bytes(4096))
    assert refusal.value.errno == errno.ENOSPC
    os.truncate(disk / "filler", (disk / "filler").stat().st_size - leaving)
    return disk / "filler"


def test_edits_on_a_full_disk(user, cramped_server, small_disk):
    begin(user, cramped_server)
    filler = fill(small_disk)
    edit_without_waiting(user)
    wait_for_notice(user, "out of disk space. Your last 2 changes are kept here.")
    filler.unlink()
    assert_each_edit_counted_once(user)


def test_a_full_disk_is_named_and_deleting_a_workspace_makes_room(user, cramped_server, small_disk, tmp_path):
    def refusal_of(file):
        user.open(cramped_server.address).page.locator("input[type=file]").first.set_input_files(file)
        return user.text("#problem")

    def health():
        return requests.get(f"{cramped_server.address}health", timeout=30)

    large = write_cases(tmp_path / "large.csv", 200_000)
    # It is small enough to arrive, and then too large to unpack.
    pd.DataFrame({"x": ["long " * 200] * 1_000, "y": 1}).to_excel(tmp_path / "packed.xlsx", index=False)
    user.upload(cramped_server, large).enter("Formula", "y ~ x").click("Export")
    fill(small_disk, leaving=500_000)
    user.click("Excel: data with fits")
    assert "disk space" in user.page.get_by_role("alert").inner_text()
    assert "disk space" in refusal_of(large)
    assert "disk space" in refusal_of(tmp_path / "packed.xlsx")

    (small_disk / "filler").unlink()
    fill(small_disk)
    assert "disk space" in refusal_of(write_cases(tmp_path / "small.csv", 1_000))
    assert (health().status_code, "disk space" in health().text) == (503, True)
    user.page.on("dialog", lambda question: question.accept())
    with user.page.expect_navigation():
        user.page.get_by_role("button", name="Delete this workspace: large.csv").click()
    assert "large.csv" not in user.settle().text("main")
    assert health().status_code == 200
    assert "1,000 cases" in user.upload(cramped_server, tmp_path / "small.csv").text(".headline")
