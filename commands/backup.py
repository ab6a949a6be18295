"""Copy every workspace and class to a folder, safely while serving."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from problems import Problem
from settings import load_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a new or empty folder; it becomes a home folder itself")
    parser.add_argument("--home", metavar="DIR", help="where the workspaces are kept")
    parser.add_argument("--restore", action="store_true", help="copy from the folder into an empty server")


def run(arguments: Namespace) -> int:
    from workspace.storage.backup import copy_store
    from workspace.storage.store import DATABASE_FILE, Store

    folder = arguments.folder.expanduser()
    server = load_settings(home=arguments.home)
    backup = replace(server, home=str(folder), database_url="")
    source, target = (backup, server) if arguments.restore else (server, backup)
    if not source.database_url and not Path(source.home, DATABASE_FILE).expanduser().is_file():
        raise Problem(f"There are no workspaces in {source.home}.", "Check the name of the folder.")
    if not arguments.restore and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise Problem(f"{folder} is not an empty folder.", "Name a new one for each backup.")
    with closing(Store(source)) as reading, closing(Store(target)) as writing:
        copy_store(reading, writing)
    print(f"Restored {folder}." if arguments.restore else f"Backed up to {folder}.")
    return 0
