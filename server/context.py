"""The store and the addresses of the server that is answering this request."""

from flask import current_app, redirect, request, session, url_for
from werkzeug.wrappers import Response as Answer

from workspace.store import Store

STORE = "fittingroom.store"


def current_store() -> Store:
    store: Store = current_app.extensions[STORE]
    return store


def start_address() -> str:
    return current_store().settings.root


def workspace_address(workspace_id: str) -> str:
    return f"{start_address()}w/{workspace_id}"


def link_to(endpoint: str, **query: str) -> str:
    """A whole address, for someone to open elsewhere. Secrets go in the query, which logs leave out."""
    origin = current_store().settings.public_url or request.host_url
    return "/".join(origin.split("/")[:3]) + url_for(endpoint, **query)  # type: ignore[arg-type]


def go_to(address: str) -> Answer:
    return redirect(address, 303)


def put_key_away() -> Answer:
    """For a link that asks something before it acts: comes back to the page with no key in the address."""
    session[str(request.endpoint)] = {name: request.args.get(name, "")[:200] for name in ("key", "to")}
    return go_to(url_for(str(request.endpoint)))


def held_key(part: str = "key") -> str:
    """What `put_key_away` kept for this page."""
    return str(session.get(str(request.endpoint), {}).get(part, ""))
