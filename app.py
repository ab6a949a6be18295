"""Builds the Dash app from its parts. `python app.py` is the `fittingroom` command, run in a clone."""

if __name__ == "__main__":
    # First, because the command sets NumPy's threads before it loads, and most subcommands need no Dash.
    from cli import main

    raise SystemExit(main())

from dash import Dash

from components.framework.callbacks import register_callbacks
from components.framework.dashboard import Dashboard
from server.install import install
from workspace.storage.store import Store


def create_app(store: Store) -> Dash:
    app = Dashboard(store.settings.root)
    register_callbacks(app, store)
    install(app.server, store, app.csp_hashes())
    return app
