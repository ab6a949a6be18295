"""What must hold of the package, from a clone and from a wheel alike."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

IMPORT = """
import sys
path, before = list(sys.path), set(sys.modules)
import fittingroom, data, settings
added = {name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names
print(fittingroom.__file__, fittingroom.__version__, sorted(added))
print(sys.path == path, data.MINE, settings.MINE)
"""


def assert_the_package_keeps_to_its_name(found_in, folder):
    """In a folder where the user has modules named as the application's are."""

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(found_in)}
        return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=environment, text=True)

    for name in ("data", "settings", "cli", "worker"):
        (folder / f"{name}.py").write_text("MINE = True\n")
    assert python("-c", IMPORT).splitlines() == [
        f"{found_in}/fittingroom/__init__.py 0.2.1 ['data', 'fittingroom', 'settings']",
        "True True True",
    ]
    assert python("-m", "fittingroom", "--version") == "fittingroom 0.2.1\n"
    # A Parquet file is read by a worker.
    pd.DataFrame({"x": [1.0, 2.0, 4.0]}).to_parquet(folder / "cases.parquet")
    assert "3 cases" in python("-m", "fittingroom", "describe", "cases.parquet")


def assert_the_notebook_makes_the_round_trip(found_in, folder):
    """In a real kernel, in the folder that the function above left."""
    notebook = folder / "round_trip.ipynb"
    for name in (notebook.name, "room_page.py"):
        shutil.copy(Path(__file__).with_name(name), folder)
    environment = os.environ | {"PYTHONPATH": str(found_in), "IPYTHONDIR": str(folder / "ipython")}
    run = "from nbclient.cli import main; main()"
    subprocess.run(
        [sys.executable, "-P", "-c", run, "--inplace", notebook], cwd=folder, env=environment, check=True
    )
    assert "Open Fitting Room in a new tab" in notebook.read_text()
    assert f"{found_in}/fittingroom/__init__.py" in notebook.read_text()
