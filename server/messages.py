"""How a problem reaches the user: JSON for a script, a message on the page for a form, a page for a link."""

from urllib.parse import urlsplit

from flask import flash, get_flashed_messages, jsonify, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from problems import Fault, Problem, explained
from server.context import go_to, start_address
from server.rules import Outsider
from workspace.refusals import Forbidden, NotFound, TooMany, Unavailable

STATUSES = {NotFound: 404, Forbidden: 403, TooMany: 429, Unavailable: 503, Fault: 500, Problem: 400}
HTTP_PROBLEMS = {
    404: Problem("There is no such page.", "Check the address."),
    413: Problem("That is more than this server takes at once.", "Send less."),
}
MAX_FLASHED_CHARACTERS = 600  # The message travels in a cookie.


def status_of(problem: Problem) -> int:
    return next(status for kind, status in STATUSES.items() if isinstance(problem, kind))


def tell(problem: Problem) -> None:
    """On the next page that this browser opens."""
    flash(str(problem)[:MAX_FLASHED_CHARACTERS])


def take_messages() -> list[str]:
    """Each is given once."""
    return [str(message) for message in get_flashed_messages()]


def is_navigation() -> bool:
    return "text/html" in request.headers.get("Accept", "")


def previous_page() -> str | None:
    """The page of ours that sent this request, if any."""
    referrer = urlsplit(request.referrer or "")
    ours = referrer.netloc == request.host and referrer.path.startswith(start_address())
    return referrer.geturl() if ours else None


def answer(problem: Problem, status: int) -> ResponseReturnValue:
    if not is_navigation():
        return jsonify(problem=problem.problem, hint=problem.hint), status
    return render_template("problem.html", problem=problem), status


def answer_error(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        status = error.code or 400
        return answer(HTTP_PROBLEMS.get(status, Problem(f"{error.name}.", "Reload the page.")), status)
    problem = explained(error, f"{request.method} {request.url_rule}")
    status = status_of(problem)
    if is_navigation():
        if isinstance(problem, Outsider) and request.path == "/":
            return go_to(url_for("joining.ask"))
        if request.method == "POST" and status in (400, 429) and (back := previous_page()):
            tell(problem)
            return go_to(back)
    return answer(problem, status)
