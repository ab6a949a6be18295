"""What must hold of the package, from a clone and from a wheel alike."""

import os
import subprocess
import sys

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
        f"{found_in}/fittingroom/__init__.py 0.2.0 ['data', 'fittingroom', 'settings']",
        "True True True",
    ]
    assert python("-m", "fittingroom", "--version") == "fittingroom 0.2.0\n"
    # A Parquet file is read by a worker.
    pd.DataFrame({"x": [1.0, 2.0, 4.0]}).to_parquet(folder / "cases.parquet")
    assert "3 cases" in python("-m", "fittingroom", "describe", "cases.parquet")
