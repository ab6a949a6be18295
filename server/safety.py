"""Guards against other sites: the Host header, cross-site requests and the security headers."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from ipaddress import ip_address

from flask import Response, request

from problems import Problem
from server.context import current_store
from server.origin import name_in, origin_in
from settings import Settings
from workspace.refusals import Forbidden


@cache
def own_names() -> set[str]:
    name = socket.gethostname().lower()
    return {name, f"{name.partition('.')[0]}.local", name.partition(".")[0], socket.getfqdn().lower()}


def is_expected(name: str, settings: Settings) -> bool:
    """Another site can point its own name at this server (DNS rebinding), but it cannot own an address."""
    with suppress(ValueError):
        return bool(ip_address(name))
    listed = {"localhost", settings.host.lower(), name_in(settings.public_url)}
    listed |= {entry.strip().lower() for entry in settings.hostnames.split(",")}
    return bool(name) and (name in listed or name in own_names())


def check_host() -> None:
    if not is_expected(name_in(f"//{request.host}"), current_store().settings):
        raise Problem(
            "This server does not answer to that name.", "Its host can add it to FITTINGROOM_HOSTNAMES."
        )


def check_site() -> None:
    """Browsers say where a request comes from: Sec-Fetch-Site on HTTPS and localhost, Origin elsewhere."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    if site := request.headers.get("Sec-Fetch-Site"):
        ours = site in ("same-origin", "none")
    else:
        public = origin_in(current_store().settings.public_url)
        ours = request.origin in (None, f"http://{request.host}", f"https://{request.host}", public or None)
    if not ours:
        raise Forbidden("This request came from another site.", "Open Fitting Room and do it there.")


def content_security_policy(script_hashes: Iterable[str], framed_by: Iterable[str] = ()) -> str:
    directives = {
        "default-src": "'none'",
        "script-src": " ".join(["'self'", *script_hashes]),
        "style-src": "'self' 'unsafe-inline'",  # Plotly styles its elements inline.
        "img-src": "'self' data: blob:",  # Plotly saves pictures through these.
        "font-src": "'self'",
        "connect-src": "'self'",
        "form-action": "'self'",
        "base-uri": "'none'",
        "frame-ancestors": " ".join(framed_by) or "'none'",
    }
    return "; ".join(f"{name} {sources}" for name, sources in directives.items())


def add_headers(policy: str, private: bool, response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", policy)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cross-Origin-Opener-Policy"] = "same-origin"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    if private:
        response.headers["Cache-Control"] = "no-store"
    return response
