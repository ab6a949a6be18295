"""`fittingroom.explore`, with its real server. round_trip.ipynb tries it from the wheel, in a kernel."""

import os
import pickle
import signal
import subprocess
import sys
from urllib.parse import urljoin, urlsplit

import numpy as np
import pandas as pd
import polars as pl
import psutil
import pytest
import requests
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import fittingroom
from tests.browser.driver import ROOT
from tests.fittingroom.room_page import RoomPage
from tests.workspace.jobs.test_jobs import eventually
from workspace.classroom.people import host_person


def sites(seed):
    """Its index is neither in order nor unique, and one x is missing."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(40, 3)), random.integers(0, 30, 40), ["y", "x", "z"])
    frame.iloc[4, 1] = np.nan
    return frame.assign(g=pd.Categorical(["low", "high"] * 20, ["low", "high"]))


@pytest.fixture(scope="module")
def explore(tmp_path_factory):
    """On one server, which an ordinary server's settings must not open to others."""
    home, rooms = tmp_path_factory.mktemp("rooms"), []

    def explore(*arguments, **options):
        rooms.append(fittingroom.explore(*arguments, home=home, browser=False, **options))
        return rooms[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FITTINGROOM_HOST", "0.0.0.0")
        patch.setenv("FITTINGROOM_URL_PREFIX", "/elsewhere")
        explore(sites(0))
    yield explore
    for room in rooms:
        room.close()
    with pytest.raises(requests.ConnectionError):
        requests.get(rooms[0].url)


def test_the_tables_and_the_fit_follow_the_page_and_line_up_with_the_frame(explore):
    frame = sites(1)
    room = explore(frame, "y ~ x + g")
    page = RoomPage(room.url)
    page.send("HoldOutCases", kind="condition", by="z > 1")
    page.send("OmitCases", cases=[3])
    used = (frame.z <= 1).to_numpy() & frame.x.notna().to_numpy() & (np.arange(40) != 2)
    expected, fit, cases = smf.ols("y ~ x + g", frame[used]).fit(), room.fit(), room.cases()
    assert_allclose(fit.params[["Intercept", "g[high]", "x"]], expected.params)
    pd.testing.assert_series_equal(fit.resid, expected.resid)
    assert cases.index.equals(frame.index) and cases.case.tolist() == [*range(1, 41)]
    assert_allclose(cases.leverage[used], expected.get_influence().hat_matrix_diag)
    assert cases.fitted[~used].isna().all()

    page.send("GoToStep", step=1)
    assert room.history()[["n", "current"]].to_numpy().tolist() == [
        [used.sum() + 1, True],
        [used.sum(), False],
    ]
    assert room.fit().nobs == used.sum() + 1


def test_a_room_follows_its_page_to_a_copy(explore):
    frame = sites(2)
    room = explore(frame, "y ~ x")
    page = RoomPage(room.url)
    page.arrive(page.session.post(f"{page.url}/fork"))
    page.send("AddTerms", terms="z")
    page.arrive(page.session.post(f"{page.url}/read-again", {"options": '{"skip_rows": [2]}'}))
    kept = ~np.isin(np.arange(40), [1, 4])
    assert_allclose(room.cases().fitted[kept], smf.ols("y ~ x + z", frame[kept]).fit().fittedvalues)
    assert room.cases().case.head(3).tolist() == [1, pd.NA, 2]

    page.session.post(f"{page.url}/replace?name=new.csv", sites(3).to_csv(index=False))
    assert room.coefficients().estimate[1] != pytest.approx(smf.ols("y ~ x + z", frame[kept]).fit().params.x)
    with pytest.raises(fittingroom.Problem, match="no longer the frame’s rows"):
        room.cases()


def test_the_same_frame_and_formula_lead_back_to_the_work(explore):
    RoomPage(explore(sites(4), "y ~ x").url).send("AddTerms", terms="z")
    assert explore(sites(4), "y ~ x").formula == explore(sites(4)).formula == "y ~ x + z"
    assert explore(sites(4), "y ~ g").formula == "y ~ g"
    assert explore(sites(4), "y ~ x", fresh=True).formula == explore(sites(5), "y ~ x").formula == "y ~ x"


def test_new_cases_are_predicted_from_their_raw_columns_and_never_by_position(explore):
    frame, new = sites(8).assign(y=lambda own: np.exp(own.y)), sites(9).head(6).astype({"g": str})
    room = explore(frame, "log(y) ~ x + g")
    theirs = smf.ols("np.log(y) ~ x + g", frame).fit().get_prediction(new.dropna()).summary_frame()
    ours, fit = room.predict(new), room.fit()
    assert ours.index.equals(new.index) and ours.remark.iloc[4]
    assert_allclose(ours[["fit", "pi_high"]].dropna(), np.exp(theirs[["mean", "obs_ci_upper"]]))
    with pytest.raises(fittingroom.Problem, match=r"room\.predict"):
        fit.predict(new[["y", "x", "z"]])
    columns = fit.model.data.orig_exog
    assert_allclose(pickle.loads(pickle.dumps(fit)).predict(columns.iloc[:, ::-1]), fit.fittedvalues)


def test_polars(explore):
    frame = sites(6).reset_index(drop=True)
    room = explore(pl.from_pandas(frame), "y ~ x")
    joined = pl.from_pandas(frame).hstack(pl.from_pandas(room.cases())).drop_nulls("fitted")
    assert_allclose(joined["residual"], smf.ols("y ~ x", frame).fit().resid)


def test_bad_input_is_refused_and_nothing_is_evaluated(explore, tmp_path):
    for arguments, problem in [
        (["y ~ xx"], "Did you mean “x”"),
        (["y ~ x", "nope"], "no column “nope”"),
        ([f"y ~ open('{tmp_path}/made', 'w')"], "open"),
    ]:
        with pytest.raises(fittingroom.Problem, match=problem):
            explore(sites(7), *arguments)
    assert not (tmp_path / "made").exists()
    with pytest.raises(fittingroom.Problem, match="no rows"):
        explore(sites(7).head(0))
    with pytest.raises(TypeError, match="collect"):
        explore(pl.LazyFrame({"x": [1]}))
    with explore(sites(7)) as room, pytest.raises(fittingroom.Problem, match="no response"):
        room.fit()
    with pytest.raises(fittingroom.Problem, match="closed"):
        room.history()


def test_the_guards_stand_and_only_a_notebook_with_the_ticket_may_frame_the_page(explore, site):
    room = explore(sites(0))
    page, address = RoomPage(room.url), urlsplit(room.url)
    assert address.hostname == "127.0.0.1"
    assert page.session.cookies.values()[0] not in room.url + room._repr_html_()
    assert requests.get(page.url).status_code == requests.get(room.url.replace("=", "=x")).status_code == 404
    assert not page.session.get(page.url, headers={"Host": "other.example"}).ok
    assert page.session.post(f"{page.url}/delete", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403

    def ancestors(origin, query=address.query):
        requests.get(urljoin(room.url, f"/notebook/frame?{query}"), headers={"Origin": origin})
        return page.session.get(page.url).headers["Content-Security-Policy"].split("frame-ancestors ")[1]

    assert ancestors("http://localhost:1", "key=wrong") == ancestors("http://localhost.example") == "'none'"
    assert ancestors("http://localhost:2") == "http://localhost:2"
    assert site.browser().get(f"/notebook?key={host_person(site.store).key}").status_code == 404


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(os.name == "nt", reason="It sends signals.")
def test_the_server_outlives_an_interrupt_but_not_a_killed_kernel(tmp_path):
    program = f"""
import pandas, fittingroom, time
frame = pandas.DataFrame({{"x": [1, 2, 4], "y": [2, 3, 9]}})
room = fittingroom.explore(frame, "y ~ x", home={str(tmp_path)!r}, browser=False)
try:
    print(room.url, flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    print(room.formula, flush=True)
    time.sleep(60)
"""
    options = {"cwd": ROOT, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", program], **options) as kernel:
        try:
            assert requests.get(kernel.stdout.readline().strip()).ok
            os.killpg(kernel.pid, signal.SIGINT)
            assert kernel.stdout.readline() == "y ~ x\n"
            started = psutil.Process(kernel.pid).children(recursive=True)
        finally:
            kernel.kill()
    assert started
    eventually(lambda: all(map(has_ended, started)))


def test_an_exposure_in_the_formula_is_kept_when_the_page_makes_it_a_count(explore):
    frame = sites(10).assign(count=np.arange(40) % 7, days=1 + np.arange(40) % 3)
    room = explore(frame, "count ~ z + offset(log(days))")
    RoomPage(room.url).send("SetFamily", family="poisson")
    expected = smf.poisson("count ~ z", frame, exposure=frame.days).fit(disp=0)
    assert_allclose(room.fit().params, expected.params, rtol=1e-6)
