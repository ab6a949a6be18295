"""Bootstrap and Plotly, served from their packages, and compression for what crosses a network."""

import gzip
import mimetypes
from functools import lru_cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from flask import Blueprint, Response, abort, request, send_from_directory

from server.rules import allow

YEAR = 365 * 86_400
LIBRARIES = {
    "bootstrap": ("Bootstrap-Flask", "flask_bootstrap", "static/bootstrap5/css"),
    "plotly": ("plotly", "plotly", "package_data"),
}
# Windows takes these from its registry, where programs leave wrong ones that browsers then refuse.
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

routes = Blueprint("statics", __name__)


@routes.record
def correct_media_types(_setup: object) -> None:
    for extension, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, extension)


def library_address(root: str, library: str, file: str) -> str:
    """It holds the version, so browsers may keep the file for good."""
    return f"{root}libraries/{library}/{version(LIBRARIES[library][0])}/{file}"


@routes.get("/libraries/<library>/<release>/<path:file>")
@allow("public")
def library_file(library: str, release: str, file: str) -> Response:
    package = find_spec(LIBRARIES[library][1]) if library in LIBRARIES else None
    if not (package and package.origin):
        abort(404)
    return send_from_directory(Path(package.origin).parent / LIBRARIES[library][2], file, max_age=YEAR)


@routes.after_app_request
def compress(response: Response) -> Response:
    """On this machine's own browser it would only cost time."""
    code = response.mimetype in ("text/css", "text/javascript", "application/javascript")
    if code and "m" in request.args:  # Dash marks each asset with its time.
        response.headers["Cache-Control"] = f"public, max-age={YEAR}"
    wanted = request.accept_encodings["gzip"] and request.remote_addr not in ("127.0.0.1", "::1")
    if wanted and response.status_code == 200 and (code or request.endpoint == "/_dash-update-component"):
        response.direct_passthrough = False
        response.data = _packed_code(response.data) if code else gzip.compress(response.data, 1)
        response.content_encoding = "gzip"
        response.vary.add("Accept-Encoding")
    return response


@lru_cache(maxsize=64)
def _packed_code(content: bytes) -> bytes:
    return gzip.compress(content, 6)
