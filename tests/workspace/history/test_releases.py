"""A busy home and its saved workspaces, as each release wrote them. Never remake one; see make_release.py.

Oracle: shown.json, which is what that release showed of each step. All but two tables are statsmodels'
statecrime set (Statistical Abstract of the United States, data for 2009).
"""

import json
import shutil
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command, config

from components.tabs.compare.jobs import LAST_SEARCH
from reports.documents.composition import REPORT
from reports.history import change_texts, remarks_on
from reports.journal.design import TABLE_OF_MODELS, TableColumn
from server.opening import open_file
from workspace.access import open_workspace
from workspace.classroom.classes import taught_by
from workspace.classroom.joining import join_class
from workspace.classroom.people import host_person, new_person
from workspace.classroom.students import students_of
from workspace.history.archive import packing_of, write_archive
from workspace.history.fits import fit_of
from workspace.history.holdout import Holdout
from workspace.history.models_tried import change_holdout, follows_search, models_tried
from workspace.history.scores import scorings_of
from workspace.history.steps import spec_of, steps_of
from workspace.storage import schema
from workspace.storage.datasets import dataset_of
from workspace.workspaces import recent_workspaces

RELEASES = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("release-*")), ids=lambda path: path.name
)
# Release 0.1 named two cases that were flagged and omitted before they were held out.
NOW_HELD = {"Flag Alabama, Alaska": "Flag Alabama", "Omit District of Columbia": "Omit cases now held out"}


def copy_to_postgresql(file, url):
    """Into the same schema, as its release would have made it there."""
    source = sa.create_engine(f"sqlite:///{file}")
    target = sa.create_engine(sa.make_url(url).set(drivername="postgresql+psycopg"))
    with source.connect() as reading, target.begin() as writing:
        configuration = config.Config(attributes={"connection": writing})
        configuration.set_main_option("script_location", str(Path(schema.__file__).with_name("migrations")))
        command.upgrade(configuration, schema.revision_of(reading))
        (found := sa.MetaData()).reflect(reading, only=lambda name, _: name != "alembic_version")
        for table in found.sorted_tables:
            if rows := reading.execute(table.select()).mappings().all():
                writing.execute(table.insert(), rows)
    source.dispose()
    target.dispose()


def shown_by(release):
    return json.loads((release / "shown.json").read_text("utf-8"))


def assert_as_shown(release, store, workspace):
    shown, steps = shown_by(release)[workspace.name], steps_of(store, workspace)
    changes, tried = change_texts(store, workspace, steps), models_tried(store, workspace)
    for step, (change, note, formula, n, sigma) in zip(steps, shown["steps"], strict=True):
        spec = spec_of(store, workspace, step.number)
        assert changes[step.number] == NOW_HELD.get(change, change)
        assert (remarks_on(step), spec.formula, step.n, step.figures.sigma) == (note, formula, n, sigma)
        assert not n or fit_of(store, workspace, spec).model.sigma == pytest.approx(sigma)
    assert (workspace.step, len(dataset_of(store, workspace))) == (shown["step"], shown["visible"])
    if workspace.name == "Prepared":
        table, report = TABLE_OF_MODELS.of(store, workspace), REPORT.of(store, workspace)
        assert (table.title, table.stars, table.columns[2]) == (
            "Sales",
            True,
            TableColumn(3, "By rating", "rating"),
        )
        assert (report.sections[0].text, report.sections[-1].table) == ("In my own words.", table)
        assert [(own.steps, own.held) for own in scorings_of(store, workspace)] == [((2, 3), 24)]
    searched = bool(shown["by_search"])
    # Release 0.1 took the response “Search: flu” for a search, and so did not count that model.
    missed = int(searched and release.name == "release-0.1")
    assert (tried.by_hand, tried.by_search) == (shown["by_hand"] + missed, shown["by_search"])
    assert [step.number for step in steps if follows_search(steps, step.number)] == (
        [11, 12] if searched else []
    )


@RELEASES
def test_the_home_opens_whole(release, tmp_path, open_store, database_url):
    home = shutil.copytree(release / "home", tmp_path / "home")
    if database_url:
        copy_to_postgresql(home / "fittingroom.db", database_url)
    store = open_store(database_url=database_url)
    host = host_person(store)
    (taught,) = taught_by(store, host)
    (student,) = students_of(store, taught, handed_in=True)
    opened = [*recent_workspaces(store, host), open_workspace(store, host, student.workspace_id)]
    named = {workspace.name: workspace for workspace in opened}
    assert named.keys() == shown_by(release).keys()
    for workspace in opened:
        assert_as_shown(release, store, workspace)

    search = LAST_SEARCH.of(store, named["Searched"])
    assert (search.step, search.record.rule.alpha, len(search.noise.shuffled)) == (9, 0.1, 199)
    assert search.record.findings.models[2].model.formula == "murder ~ poverty + single + white"
    assert (named["Searched"].tip, steps_of(store, named["Searched"])[10].origin.search) == (
        12,
        search.record.rule,
    )

    assert named["Sealed"].holdout == Holdout(0.2, 7, fitted_before=True, spent=True)
    assert (list(student.spec.flagged), list(student.spec.omitted), student.figures.n) == ([1], [], 41)
    late = new_person(store)
    joined = open_workspace(store, late, join_class(store, late, taught.key, "Student 2"))
    assert spec_of(store, joined, 1).formula == "murder ~ poverty + single"
    change_holdout(store, named["Sealed"], None)
    returned = open_workspace(store, host, named["Sealed"].id)
    assert spec_of(store, returned, 5).reasons_for(dataset_of(store, returned).cases) == {
        1: "Looked odd",
        2: "Looked odd",
        9: "A misprint",
    }


@RELEASES
def test_its_saved_workspaces_open_whole_and_can_be_saved_again(release, tmp_path, open_store):
    store, files = open_store(), sorted(release.glob("*.fittingroom"))
    assert len(files) >= 3
    for file in files:
        assert_as_shown(release, store, workspace := open_file(store, file, None))
        write_archive(lambda *_: None, packing_of(store, workspace), tmp_path / file.name)
        assert_as_shown(release, store, open_file(store, tmp_path / file.name, None))
