"""`fittingroom` with no subcommand: the dashboard."""

import gc
from argparse import ArgumentParser, Namespace
from contextlib import closing
from functools import partial
from pathlib import Path
from socket import socket
from typing import Any

from app import create_app
from commands.arguments import add_model_options, has_model_options, spec_from
from commands.reading import add_reading_options, options_from
from data.options import AUTOMATIC
from problems import Problem
from server.opening import open_file
from server.serve import begin_serving, host_link, http_server, prepare_process, serve
from settings import Settings, load_settings
from workspace.storage.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, nargs="?", help="a data file or a saved workspace")
    parser.add_argument("--model", metavar="FORMULA", help="the first model, such as 'y ~ a + b'")
    parser.add_argument("--label", metavar="COLUMN", help="the column that names the cases")
    parser.add_argument("--host", metavar="H", help="address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", metavar="N", type=int, help="port to listen on (default: 8050)")
    parser.add_argument("--home", metavar="DIR", help="where workspaces are kept (default: your data folder)")
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    add_model_options(parser)
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    file, model, options = arguments.file, arguments.model, options_from(arguments)
    if not file and (model or options != AUTOMATIC):
        raise Problem(
            "--model and the reading options need a file.", "Write: fittingroom FILE --model 'y ~ x'."
        )
    if not model and has_model_options(arguments):
        raise Problem("The model's options need a model.", "Write: fittingroom FILE --model 'y ~ x'.")

    settings = load_settings(host=arguments.host, port=arguments.port, home=arguments.home)
    with closing(Store(settings)) as store:
        landing = (
            f"w/{open_file(store, file, model, options, partial(spec_from, arguments)).id}" if file else ""
        )
        serve(create_app(store).server, store, serve_too, landing, open_browser=not arguments.no_browser)


def serve_too(_progress: object, settings: Settings, descriptor: int) -> None:
    """In a worker, on the first process's socket."""
    store = Store(settings)
    prepare_process(store)
    server = http_server(create_app(store).server, settings, socket(fileno=descriptor))
    gc.freeze()
    server.run()


def wsgi_application() -> Any:
    store = Store(load_settings())
    app = create_app(store)
    begin_serving(store, host_link(store, store.settings.port, ""))
    return app.server
