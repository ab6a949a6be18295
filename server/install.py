"""Puts identity, the guards and the routes on a Flask app."""

import logging
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from flask import Flask, Response, g, request
from jinja2 import FileSystemLoader
from werkzeug.middleware.proxy_fix import ProxyFix

from server import (
    classes,
    exports,
    joining,
    links,
    pages,
    people,
    predictions,
    replacing,
    statics,
    uploads,
    workspaces,
)
from server.context import STORE, link_to, start_address
from server.identity import cookie_name, send_cookie
from server.messages import answer_error, take_messages
from server.rules import enforce_rule, rule_of
from server.safety import add_headers, check_host, check_site, content_security_policy
from workspace.storage.store import MEGABYTE, Store

# A file of routes holds a Blueprint named `routes`, and is listed here.
ROUTES = [
    classes.routes,
    exports.routes,
    joining.routes,
    links.routes,
    pages.routes,
    people.routes,
    predictions.routes,
    replacing.routes,
    statics.routes,
    uploads.routes,
    workspaces.routes,
]
MAX_REQUEST_BYTES = 32 * MEGABYTE  # Uploads have their own limit.
SLOW_SECONDS = 2

log = logging.getLogger("fittingroom")


def install(app: Flask, store: Store, script_hashes: Callable[[], Iterable[str]]) -> None:
    """Give Dash `requests_pathname_prefix=settings.root`; its routes stay at the root."""
    app.extensions[STORE] = store
    app.config.update(
        SECRET_KEY=store.secret,
        SESSION_COOKIE_NAME=f"{cookie_name(store)}-messages",
        SESSION_COOKIE_PATH=store.settings.root,
        SESSION_COOKIE_SAMESITE="Lax",
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
    )
    app.jinja_loader = FileSystemLoader(Path(__file__).with_name("templates"))
    for function in (link_to, start_address, statics.library_address, take_messages):
        app.add_template_global(function)
    for routes in ROUTES:
        app.register_blueprint(routes)
    app.register_error_handler(Exception, answer_error)
    for check in (start_clock, check_host, check_site, enforce_rule, pages.admit_callback):
        app.before_request(check)
    app.after_request(partial(finish, app, script_hashes))
    app.teardown_request(lambda _: store.turns.end())
    inner: Any = partial(under_prefix, app.wsgi_app, store.settings.root.rstrip("/"))
    if proxies := store.settings.proxies:
        inner = ProxyFix(inner, x_for=proxies, x_proto=1)
    app.wsgi_app = inner  # type: ignore[method-assign]


def under_prefix(inner: Any, prefix: str, environ: dict[str, Any], start_response: Any) -> Any:
    """Works whether or not the proxy strips the prefix."""
    path = environ.get("PATH_INFO", "")
    if f"{path}/".startswith(f"{prefix}/"):
        path = path.removeprefix(prefix)
    environ.update(SCRIPT_NAME=prefix, PATH_INFO=path)
    return inner(environ, start_response)


def start_clock() -> None:
    g.started = time.monotonic()


def finish(app: Flask, script_hashes: Callable[[], Iterable[str]], response: Response) -> Response:
    """The log names the route, never the address, which may hold a key."""
    seconds = time.monotonic() - g.get("started", time.monotonic())
    change = request.method == "POST" and request.endpoint != "/_dash-update-component"
    notable = change or response.status_code >= 400 or seconds > SLOW_SECONDS
    level = logging.INFO if notable else logging.DEBUG
    log.log(level, "%s %s %d %.0f ms", request.method, request.url_rule, response.status_code, 1000 * seconds)
    private = not request.endpoint or rule_of(app, request.endpoint) != "public"
    return add_headers(content_security_policy(script_hashes()), private, send_cookie(response))
