"""Fixtures that make stores, on SQLite and on a PostgreSQL started for the tests."""

import io
import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest

from analysis.grammar.formula import parse_formula
from data.options import ReadOptions
from data.read import read_dataset
from settings import Settings
from workspace.classroom.people import new_person
from workspace.storage.datasets import store_dataset, store_upload
from workspace.storage.store import Store
from workspace.workspaces import create_workspace

X = [1, 2, 3, 4, 5, 6, 7, 8]
Z = [2, 1, 5, 3, 8, 4, 9, 6]
Y = [3.1, 3.9, 6.2, 7.8, 10.1, 11.7, 14.3, 25.0]
CSV = ("name,x,z,y\n" + "".join(f"Site {x},{x},{z},{y}\n" for x, z, y in zip(X, Z, Y, strict=True))).encode()


@pytest.fixture(scope="session")
def new_database(need):
    """Each call gives the URL of an empty database."""
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    need(programs, "PostgreSQL")
    import psycopg

    folder = Path(tempfile.mkdtemp())  # Short enough for a socket's path.
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    if user:
        shutil.chown(folder, user)

    def run(program, *arguments):
        command = [programs[-1] / program, "-D", folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def create():
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(host=str(folder), user="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql://postgres@/{name}?host={folder}"

    run("initdb", "--no-sync", "-U", "postgres", "-A", "trust", "-E", "UTF8")
    run("pg_ctl", "start", "-l", folder / "log", "-o", f"-F -k {folder} -c listen_addresses=")
    yield create
    run("pg_ctl", "stop", "-m", "immediate")
    shutil.rmtree(folder)


@pytest.fixture
def open_store(tmp_path):
    """Each call is one more server; by default on the same home folder."""
    opened = []

    def open_one(**settings):
        opened.append(Store(Settings(**{"home": str(tmp_path / "home")} | settings)))
        return opened[-1]

    yield open_one
    for store in opened:
        store.close()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("new_database")() if request.param == "postgresql" else ""


def make_workspace(store, owner=None, formula="y ~ x", csv=CSV):
    owner = owner or new_person(store)
    upload = store_upload(store, owner, io.BytesIO(csv), "sites.csv")
    dataset = read_dataset(upload.path, upload.name, ReadOptions(), store.settings)
    first = parse_formula(formula, dataset) if formula else None
    return create_workspace(store, owner, "Sites", store_dataset(store, owner, dataset, upload), first)
