"""The wheel and the Dockerfile each install a Fitting Room that serves the page outside the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.browser.deployment.ports import free_port
from tests.browser.driver import ROOT
from tests.fittingroom.package import (
    assert_the_notebook_makes_the_round_trip,
    assert_the_package_keeps_to_its_name,
)

NOBODY = 65534
SYSTEM_PYTHON = Path("/usr/bin/python3")  # The tests' own may lie in root's private folder.


def copy_build_context(target):
    """What .dockerignore lets through."""
    target.mkdir()
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    for path in (path for line in lines if line.startswith("!") for path in ROOT.glob(line[1:])):
        if path.is_dir():
            shutil.copytree(path, target / path.name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(path, target)
    return target


@contextmanager
def serving(command, port, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            assert "ready" in process.stdout.readline()
            yield SimpleNamespace(address=f"http://127.0.0.1:{port}/", process=process)
        finally:
            process.kill()


def assert_it_works(user, server, folder):
    # Oracle: R's summary(lm(stack.loss ~ ., stackloss)) gives R² 0.9136.
    assert "R² 91.4%" in user.example(server, "stackloss").text(".headline")
    assert len(user.points("Studentized residuals")) == 21
    for tab in user.page.get_by_role("tab").all_inner_texts():
        assert "fault of its own" not in user.tab(tab).text("main")
    (folder / "cases.csv").write_text("x,y\n1,2\n2,3\n3,5\n")
    assert "3 cases" in user.upload(server, folder / "cases.csv").text(".headline")


def test_the_wheel_holds_every_file_and_serves_the_page(user, tmp_path):
    source, site, port = copy_build_context(tmp_path / "source"), tmp_path / "site", free_port()
    files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    shutil.rmtree(source)
    (wheel,) = tmp_path.glob("*.whl")
    packed = {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name}
    expected = files - {"README.md", "constraints.txt", "pyproject.toml", "requirements.txt"}
    assert packed == {
        name if name.startswith("fittingroom/") else f"fittingroom/_app/{name}" for name in expected
    }

    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)
    assert_the_package_keeps_to_its_name(site, tmp_path)
    assert_the_notebook_makes_the_round_trip(site, tmp_path)
    command = [site / "bin" / "fittingroom", "--no-browser", "--port", str(port), "--home", "home"]
    with serving(command, port, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}) as server:
        assert_it_works(user, server, tmp_path)


def pins():
    return dict(line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines())


def test_the_image_pins_every_requirement_within_its_bounds():
    lines = [line.partition("#")[0] for line in (ROOT / "requirements.txt").read_text().splitlines()]
    bounds = {canonicalize_name(each.name): each.specifier for each in map(Requirement, filter(None, lines))}
    for name, bound in bounds.items():
        assert name in pins() and pins()[name] in bound, f"Run `make constraints` to pin {name}."
    assert "7.1" not in bounds["chardet"] and "8.0" not in bounds["plotly"]


@pytest.fixture
def image_root(need):
    """A folder that stands for the image's /, and belongs to an unprivileged user."""
    need(SYSTEM_PYTHON.exists() and os.geteuid() == 0, "Root on Linux, to become another user,")
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, NOBODY, NOBODY)
        yield Path(folder)


def dockerfile_instructions(root):
    """Each kind's arguments in order, with the image's folders moved beneath `root`."""
    text, found = (ROOT / "Dockerfile").read_text().replace("\\\n", ""), defaultdict(list)
    for folder in ("/opt/fittingroom", "/source", "/data"):
        text = text.replace(folder, f"{root}{folder}")
    for line in filter(None, text.splitlines()):
        kind, arguments = line.split(maxsplit=1)
        found[kind].append(arguments)
    return found


def test_the_dockerfiles_commands_work_for_an_unprivileged_user(user, image_root, tmp_path):
    steps, port = dockerfile_instructions(image_root), free_port()
    assert steps["USER"] == ["10001:10001"]
    (image_root / "python").symlink_to(SYSTEM_PYTHON)
    shutil.chown(copy_build_context(image_root / "source"), NOBODY)
    nobody = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    base = os.environ | {"PATH": f"{image_root}:/usr/bin:/bin", "HOME": str(image_root)}
    for command in steps["RUN"]:
        if not command.startswith("useradd"):
            subprocess.run(command, shell=True, check=True, cwd=image_root, env=base, **nobody)
    shutil.rmtree(image_root / "source")
    installed = distributions(path=[str(path) for path in image_root.glob("opt/*/lib/*/site-packages")])
    versions = {canonicalize_name(package.name): package.version for package in installed}
    assert {name: versions[name] for name in versions.keys() - {"fittingroom", "pip"}} == pins()

    declared = dict(pair.split("=") for pair in shlex.split(steps["ENV"][0].replace("$PATH", base["PATH"])))
    assert (declared["FITTINGROOM_HOST"], [declared["FITTINGROOM_HOME"]]) == ("0.0.0.0", steps["VOLUME"])
    environment = base | declared | {"FITTINGROOM_HOST": "127.0.0.1", "FITTINGROOM_PORT": str(port)}
    inside = {"cwd": image_root, "env": environment, **nobody}
    check = json.loads(steps["HEALTHCHECK"][0].partition(" CMD ")[2])
    with serving(json.loads(steps["ENTRYPOINT"][0]) + json.loads(steps["CMD"][0]), port, **inside) as server:
        assert subprocess.run(check, **inside).returncode == 0
        assert_it_works(user, server, tmp_path)
        server.process.terminate()  # As `docker stop` does.
        assert server.process.wait(timeout=30) == 0
    assert subprocess.run(check, capture_output=True, **inside).returncode == 1
    assert (image_root / "data" / "fittingroom.db").stat().st_uid == NOBODY
