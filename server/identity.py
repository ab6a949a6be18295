"""Who is asking: a cookie that holds the person's key."""

from flask import Response, g, request, session

from server.context import current_store, start_address
from workspace.classroom.joining import keyed_hash
from workspace.classroom.people import Person, new_person, person_with_key
from workspace.storage.store import Store

COOKIE_SECONDS = 400 * 86_400  # The longest that browsers allow.


def cookie_name(store: Store) -> str:
    """Cookies ignore ports, so each home folder needs a name of its own."""
    return f"fittingroom-{store.id}"


def known_person() -> Person | None:
    if "person" not in g:
        store = current_store()
        key = request.cookies.get(cookie_name(store))
        g.person = person_with_key(store, key) if key else None
    person: Person | None = g.person
    return person


def current_person() -> Person:
    """A browser that is not recognised becomes a new person."""
    return known_person() or sign_in(new_person(current_store()))


def current_network() -> str:
    return keyed_hash(current_store(), request.remote_addr or "")


def sign_in(person: Person) -> Person:
    g.person, g.send_cookie = person, True
    return person


def sign_out() -> None:
    """For a shared computer: the next person starts afresh."""
    session.clear()  # It may hold the key of a link that was opened here.
    sign_in(new_person(current_store()))


def send_cookie(response: Response) -> Response:
    """Each visit to the start page renews it, so it never expires on someone who keeps coming."""
    if g.get("person") and (g.get("send_cookie") or request.path == "/"):
        store = current_store()
        response.set_cookie(
            cookie_name(store),
            g.person.key,
            max_age=COOKIE_SECONDS,
            path=start_address(),
            secure=request.is_secure or store.settings.public_url.startswith("https:"),
            httponly=True,
            samesite="Lax",
        )
    return response
