"""The scheme, name and port by which other people reach this server."""

import socket
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from settings import Settings

EVERY_ADDRESS = ("0.0.0.0", "::", "")
CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv")


def name_in(address: str) -> str:
    with suppress(ValueError):
        return (urlsplit(address).hostname or "").rstrip(".")
    return ""


def is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ip_address(name).is_loopback
    return name == "localhost"


def is_local(address: str) -> bool:
    return is_loopback(name_in(address))


def origin_in(address: str) -> str:
    return "/".join(address.split("/")[:3])


@cache
def outside_name() -> str | None:
    """None in a container, whose own name and address mean nothing outside it."""
    if any(Path(mark).exists() for mark in CONTAINER_MARKS):
        return None
    name = socket.gethostname()
    with suppress(OSError):
        for address in socket.gethostbyname_ex(name)[2]:
            if not is_loopback(address):
                return address
    return name if "." in name else f"{name}.local"


def origin_for_others(settings: Settings, asked: str) -> str:
    """An instructor who has opened localhost must not put that on the projector."""
    if not settings.public_url and settings.host in EVERY_ADDRESS and is_local(asked) and outside_name():
        parts = urlsplit(asked)
        return f"{parts.scheme}://{outside_name()}{f':{parts.port}' if parts.port else ''}"
    return origin_in(settings.public_url or asked)
