"""Builds the Dash app from its parts. `python app.py` serves it."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from problems import Problem
from settings import load_settings

# Worker processes import this file too, so the page's libraries are imported where they are used.
if TYPE_CHECKING:
    from dash import Dash

    from workspace.storage.store import Store


def create_app(store: "Store") -> "Dash":
    from components.framework.callbacks import register_callbacks
    from components.framework.dashboard import Dashboard
    from server.install import install

    app = Dashboard(store.settings.root)
    register_callbacks(app, store)
    install(app.server, store, app.csp_hashes())
    return app


def add_arguments(parser: ArgumentParser) -> None:
    from commands.reading import add_reading_options

    parser.add_argument("file", metavar="FILE", type=Path, nargs="?", help="a data file or a saved workspace")
    parser.add_argument("--model", metavar="FORMULA", help="the first model, such as 'y ~ a + b'")
    parser.add_argument("--label", metavar="COLUMN", help="the column that names the cases")
    parser.add_argument("--host", metavar="H", help="address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", metavar="N", type=int, help="port to listen on (default: 8050)")
    parser.add_argument("--home", metavar="DIR", help="where workspaces are kept (default: your data folder)")
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    from commands.reading import options_from
    from data.options import AUTOMATIC
    from server.opening import open_file
    from server.serve import serve
    from workspace.storage.store import Store

    file, model, options = arguments.file, arguments.model, options_from(arguments)
    if not file and (model or options != AUTOMATIC):
        raise Problem(
            "--model and the reading options need a file.", "Write: fittingroom FILE --model 'y ~ x'."
        )
    store = Store(load_settings(host=arguments.host, port=arguments.port, home=arguments.home))
    try:
        landing = f"w/{open_file(store, file, model, options).id}" if file else ""
        serve(create_app(store).server, store, landing, open_browser=not arguments.no_browser)
    finally:
        store.close()


if __name__ == "__main__":
    from cli import main

    sys.exit(main())
