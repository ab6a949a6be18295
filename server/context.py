"""The store and the addresses of the server that is answering this request."""

from typing import Any

from flask import current_app, redirect, request, session, url_for
from werkzeug.wrappers import Response as Answer

from server.origin import origin_for_others
from workspace.storage.store import Store

STORE = "fittingroom.store"


def current_store() -> Store:
    store: Store = current_app.extensions[STORE]
    return store


def start_address() -> str:
    return current_store().settings.root


def workspace_address(workspace_id: str) -> str:
    return f"{start_address()}w/{workspace_id}"


def link_to(endpoint: str, **query: Any) -> str:
    """A whole address, for someone to open elsewhere. Secrets go in the query, which logs leave out."""
    return origin_for_others(current_store().settings, request.host_url) + url_for(endpoint, **query)


def go_to(address: str) -> Answer:
    return redirect(address, 303)


def put_key_away() -> Answer:
    """For a link that asks something before it acts: comes back to the page with no key in the address."""
    session[str(request.endpoint)] = {name: request.args.get(name, "")[:200] for name in ("key", "to")}
    return go_to(url_for(str(request.endpoint)))


def held_key(part: str = "key") -> str:
    """What `put_key_away` kept for this page."""
    return str(session.get(str(request.endpoint), {}).get(part, ""))
