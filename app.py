"""Builds the Dash app from its parts. `python app.py` is the `fittingroom` command, run in a clone."""

if __name__ == "__main__":
    # First, because the command sets NumPy's threads before it loads, and most subcommands need no Dash.
    from cli import main

    raise SystemExit(main())

from components import history, pages, picker, sheet, upload, workbench
from components.framework.dashboard import Dashboard
from components.report import composer
from server.install import install
from workspace.storage.store import Store


def create_app(store: Store) -> Dashboard:
    app = Dashboard(store.settings.root)
    app.layout = pages.layout()

    upload.register_callbacks(app)  # A file becomes a workspace.
    picker.register_callbacks(app)  # The response and the predictors.
    history.register_callbacks(app)  # Every model that was tried.
    sheet.register_callbacks(app)  # The coefficient table and the plots, in tabs.
    workbench.register_callbacks(app)  # What stands around those three.
    composer.register_callbacks(app)  # A report made of their cards.
    pages.register_callbacks(app)  # The start page and the pages of classes.
    app.connect_redraws()

    install(app.server, store, app.csp_hashes)
    return app
