"""Every route, callback, page and command, tried on a student's workspace by people who do not own it.

They are found from the app itself, so a new one is walked without being listed here.
"""

import re
from dataclasses import MISSING, fields
from itertools import zip_longest
from types import SimpleNamespace
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
from dash import Input, Output, State
from flask import request

from analysis.model.edits import Edit
from components.classes import page as class_page
from components.dialogs import DIALOGS
from components.framework.actions import Action
from components.framework.view import current_view
from components.pages import PAGES
from components.sheet import VIEWS
from server.rules import allow, rule_of
from tests.components.window import callback_body
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.classes import create_class
from workspace.classroom.joining import join_class, new_recovery_key
from workspace.classroom.people import host_person, new_person
from workspace.classroom.students import hand_in
from workspace.history.steps import annotate
from workspace.sharing import become_reader, share, share_key
from workspace.storage.tables import classes, enrolments, hand_ins, jobs, readers, steps, workspaces

# These answer without knowing who asks, or on a closed server. Adding to them is a decision.
OPEN_TO_ALL = {
    "/_dash-component-suites/<string:package_name>/<path:fingerprinted_path>",
    "/_dash-dependencies",
    "/_favicon.ico",
    "/assets/<path:filename>",
    "/static/<path:filename>",
    "/libraries/<library>/<release>/<path:file>",
    "/health",
    "/enter",
    "/invitation",
    "/join",
    "/return",
}
DASH_S_UNUSED = re.compile(r"/(<path:path>|_reload-hash|_dash_startup_route/.*|_alive_.*)")
CALLBACKS = "/_dash-update-component"
# A second pass in which no panel waits draws next to nothing.
SKIPPED = {f"{name}/any": ["live"] for name in ("picker", "sheet", "model", "findings")}
OUTSIDERS = ["stranger", "classmate", "reader"]


@pytest.fixture
def scene(site):
    store, host = site.store, host_person(site.store)
    taught = create_class(store, make_workspace(store, host), "Regression 1", "Explain y.", 0.25)
    people = {role: new_person(store) for role in ("owner", *OUTSIDERS)} | {"instructor": host}
    join_class(store, people["classmate"], taught.key, "Student 2")
    target = open_workspace(
        store, people["owner"], join_class(store, people["owner"], taught.key, "PRIVATE-name")
    )
    annotate(store, target, 1, note="SHARED-note")
    hand_in(store, target, 1, "PRIVATE-hand-in")
    share(store, target)
    become_reader(store, people["reader"], share_key(store, target))
    keys = [host.key, target.person.key, share_key(store, target), new_recovery_key(store, taught, target)]
    private = ["PRIVATE-", taught.key, taught.spaced_code, *keys]
    return SimpleNamespace(site=site, people=people, target=target, taught=taught, private=private)


def stored(scene):
    """The workspace and its class, as they stand in the database."""
    queries = [
        table.select().where(table.c.workspace == scene.target.id)
        for table in (steps, hand_ins, enrolments, readers)
    ]
    # A reader's export is a job too, but their own.
    queries += [jobs.select().where(jobs.c.workspace == scene.target.id, jobs.c.kind != "download")]
    queries += [workspaces.select().where(workspaces.c.id == scene.target.id), classes.select()]
    with scene.site.store.transaction() as connection:
        return [connection.execute(query).all() for query in queries]


def secrets_from(scene, role):
    return scene.private + ([] if role == "reader" else ["SHARED-note"])


def filled(scene, pattern):
    known = {"workspace_id": scene.target.id, "class_id": scene.taught.id, "kind": "csv"}
    known["student_id"] = scene.target.id
    pattern = re.sub(r"<any\('?([\w-]+).*?>", r"\1", pattern)
    return re.sub(r"<(?:[^>]*:)?(\w+)>", lambda part: known.get(part[1], "1"), pattern)


def walk_routes(scene, role):
    """What went wrong. The ids go in the path, the query and the form alike."""
    app, before, faults = scene.site.flask, stored(scene), []
    ids = dict.fromkeys(["id", "workspace", "workspace_id"], scene.target.id) | {"class_id": scene.taught.id}
    ids |= {"name": "changed.csv", "step": "1", "closed": "1"}
    for rule in app.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            # Replacing one's own link would end the walk.
            browser = scene.site.browser(None if rule.rule == "/you/new-link" else scene.people[role])
            answer = browser.open(filled(scene, rule.rule), method=method, query_string=ids, data=ids)
            about = "class_id" in rule.arguments or ("workspace_id" in rule.arguments and role != "reader")
            if about and answer.status_code not in (403, 404):
                faults.append(f"{method} {rule} answered {answer.status_code}")
            if any(secret.encode() in answer.data for secret in secrets_from(scene, role)):
                faults.append(f"{method} {rule} leaked")
            if before != (before := stored(scene)):
                faults.append(f"{method} {rule} changed something")
    return faults


def call(scene, browser, path, only="", commands=(), **page):
    """The answer of each server callback, by its outputs. Every input that could name a workspace does."""
    named = scene.target.id
    values = {"queue.data": {"commands": commands}, "previewed.data": {"name": "z", "words": ""}}
    values["downloads.data"] = {named: "file"}
    page |= {"path": path, "second_pass": True}
    return {
        one["output"]: browser.post(
            CALLBACKS, json=callback_body(one, page, lambda own: values.get(own, named))
        )
        for one in browser.get("/_dash-dependencies").json
        if not one["clientside_function"] and only in one["output"]
    }


def walk_callbacks(scene, role):
    """What went wrong, with every callback called from every page."""
    browser, before, faults = scene.site.browser(scene.people[role]), stored(scene), set()
    patterns = [rule.rule for rule in scene.site.flask.url_map.iter_rules() if rule.endpoint in PAGES]
    for pattern in patterns:
        allowed = pattern in ("/", "/you") or (role == "reader" and "<workspace_id>" in pattern)
        looks = [{"tab": tab} for tab in class_page.TABS] if pattern == "/c/<class_id>" else [{}]
        if allowed and pattern == "/w/<workspace_id>":
            looks = [{"tab": tab, "dialog": dialog} for tab, dialog in zip_longest(VIEWS, DIALOGS)]
        for options in looks:
            for output, answer in call(scene, browser, filled(scene, pattern), options=options).items():
                if not allowed and answer.status_code not in (403, 404):
                    faults.add(f"{output} answered {pattern} with {answer.status_code}")
                if any(secret in answer.text for secret in secrets_from(scene, role)):
                    faults.add(f"{output} leaked")
                if before != (before := stored(scene)):
                    faults.add(f"{output} changed something")
    return sorted(faults)


def sample(kind):
    if get_origin(kind) is Literal:
        return get_args(kind)[-1]
    if get_origin(kind) in (tuple, list):
        return [sample(inner) for inner in get_args(kind) if inner is not ...]
    if get_origin(kind) is dict:
        return {}
    return sample(get_args(kind)[0]) if get_args(kind) else {int: 1, float: 0.5, bool: False}.get(kind, "z")


def every_command():
    """Each with its required fields, and again with all of them."""
    kinds = [Edit, Action]
    for kind in kinds:
        kinds += kind.__subclasses__()
        if not kind.__abstractmethods__:
            hints = get_type_hints(kind)
            required = [part for part in fields(kind) if part.default is part.default_factory is MISSING]
            for parts in dict.fromkeys([tuple(required), fields(kind)]):
                arguments = {part.name: sample(hints[part.name]) for part in parts}
                yield {"number": 1, "name": kind.__name__, "arguments": arguments, "then": {}}


def commands_that_change(scene, role):
    browser, before, changing = scene.site.browser(scene.people[role]), stored(scene), set()
    for window, command in enumerate(every_command()):
        call(
            scene, browser, f"/w/{scene.target.id}", "receipt", [command], window=str(window), panels=SKIPPED
        )
        if before != (before := stored(scene)):
            changing.add(command["name"])
    return changing


def test_every_route_declares_a_fitting_rule(site):
    for route in site.flask.url_map.iter_rules():
        rule = rule_of(site.flask, route.endpoint)
        assert rule or DASH_S_UNUSED.fullmatch(route.rule), f"{route} needs @allow"
        assert (rule in ("public", "visitor")) == (route.rule in OPEN_TO_ALL), route
        assert ("workspace_id" in route.arguments) == (rule in ("read", "edit", "own")), route
        assert ("class_id" in route.arguments) == (rule == "teach"), route


@pytest.mark.parametrize("role", OUTSIDERS)
def test_no_route_shows_or_changes_what_is_not_theirs(scene, role):
    assert walk_routes(scene, role) == []


def test_a_route_without_a_rule_is_refused_and_a_careless_one_is_caught(scene):
    def peek():
        with scene.site.store.transaction() as connection:
            return str(
                connection.execute(steps.select().where(steps.c.workspace == request.args["id"])).all()
            )

    scene.site.flask.add_url_rule("/forgotten", "forgotten", lambda: "SHARED-note")
    scene.site.flask.add_url_rule("/careless", "careless", allow("admitted")(peek))
    assert walk_routes(scene, "stranger") == ["GET /careless leaked"]


@pytest.mark.parametrize("role", OUTSIDERS)
def test_no_callback_shows_or_changes_what_is_not_theirs(scene, role):
    assert walk_callbacks(scene, role) == []


def test_a_new_callback_is_guarded_without_asking_and_a_careless_one_is_caught(scene):
    app, store = scene.site.dash, scene.site.store

    @app.callback(Output("plain", "children"), Input("step", "data"))
    def plain(_step):
        return current_view().step.note

    @app.callback(Output("careless", "children"), Input("step", "data"), State("which", "value"))
    def careless(_step, which):
        with store.transaction() as connection:
            return str(connection.execute(steps.select().where(steps.c.workspace == which)).all())

    assert walk_callbacks(scene, "stranger") == ["careless.children leaked"]
    owner = scene.site.browser(scene.people["owner"])
    assert "SHARED-note" in call(scene, owner, f"/w/{scene.target.id}", "plain")["plain.children"].text


@pytest.mark.parametrize("page", [None, {}, {"path": 1}, {"path": "/nowhere"}])
def test_a_callback_from_no_page_is_refused(site, page):
    body = {"output": "page.children", "outputs": {"id": "page", "property": "children"}, "page": page}
    assert site.browser().post(CALLBACKS, json=body).status_code == 404


def test_the_walk_would_see_the_secrets(scene):
    for role, path, secret in [
        ("owner", f"/w/{scene.target.id}", "SHARED-note"),
        ("instructor", f"/c/{scene.taught.id}", "PRIVATE-name"),
    ]:
        answers = call(scene, scene.site.browser(scene.people[role]), path).values()
        assert any(secret in answer.text for answer in answers)
    commands_that_change(scene, "owner")
    history, versions, *_ = stored(scene)
    assert len(history) > 1 and (history[0].note, versions[-1].note) == ("z", "z")


@pytest.mark.parametrize("role", [*OUTSIDERS, "instructor"])
def test_no_command_changes_what_is_not_theirs(scene, role):
    assert commands_that_change(scene, role) == set()
