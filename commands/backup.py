"""Copy every workspace and class to a folder, safely while serving."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from problems import Problem
from settings import load_settings
from workspace.storage.backup import back_up, restore


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a new or empty folder; it becomes a home folder itself")
    parser.add_argument("--home", metavar="DIR", help="where the workspaces are kept")
    parser.add_argument("--restore", action="store_true", help="copy from the folder into an empty server")


def run(arguments: Namespace) -> None:
    folder, settings = arguments.folder.expanduser(), load_settings(home=arguments.home)
    faults = restore(settings, folder) if arguments.restore else back_up(settings, folder)
    done = f"Restored {folder}" if arguments.restore else f"Backed up to {folder}"
    if faults:
        raise Problem(
            "\n  ".join([f"{done}, all but these files:", *faults]),
            "Open each workspace, which reads its uploaded file again, or copy them from an earlier backup.",
        )
    print(f"{done}.")
