"""Runs the server until it is stopped."""

import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import time
import webbrowser
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from flask import Flask
from waitress import create_server
from waitress.channel import HTTPChannel

from problems import Problem
from server.origin import EVERY_ADDRESS, is_loopback, origin_in
from server.processes import ServeToo, is_behind, spread_when_crowded
from settings import Settings
from workspace.classroom.people import host_person
from workspace.jobs.calls import warm_up
from workspace.storage.datasets import run_on_file
from workspace.storage.files import sweep
from workspace.storage.store import MEGABYTE, Store

SWEEP_SECONDS = 3_600


class Connection(HTTPChannel):  # type: ignore[misc]
    """One client's, with bounds on what it costs if that client stops reading."""

    def service(self) -> None:
        """Requests that were sent ahead of an answer are left for the client to repeat, as HTTP allows."""
        with self.requests_lock:
            if len(self.requests) > 1 or is_behind(self.server):
                self.requests[0].headers["CONNECTION"] = "close"
        super().service()

    def readable(self) -> bool:
        """Waitress closes an idle connection when it can next write to it, which for this one is never."""
        if self.will_close:
            self.handle_close()
        return bool(self.connected and super().readable())

    def writable(self) -> bool:
        return bool(self.connected and super().writable())


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else error
        raise Problem(
            f"Fitting Room cannot listen on port {settings.port} of {settings.host}: {cause}.",
            "If it is already running, use that one. Otherwise choose another port with --port.",
        ) from None


def http_server(app: Flask, settings: Settings, listener: socket.socket) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app,
        sockets=[listener],
        threads=settings.threads,
        connection_limit=500 if os.name == "nt" else 4_000,  # Windows selects among 512 sockets at most.
        asyncore_use_poll=True,
        recv_bytes=MEGABYTE // 4,
        outbuf_high_watermark=sys.maxsize,  # Past it, a request's thread would wait for the client to read.
        outbuf_overflow=4 * MEGABYTE,  # The page's scripts stay in memory, so it loads when the disk is full.
        max_request_body_size=(settings.most_file_mb + 1) * MEGABYTE,
        clear_untrusted_proxy_headers=not settings.proxies,
        ident="Fitting Room",
    )
    server.channel_class = Connection
    return server


def host_link(store: Store, port: int, landing: str) -> str:
    settings = store.settings
    name = "localhost" if settings.host in EVERY_ADDRESS else settings.host
    origin = settings.public_url or (f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}")
    query = {"key": host_person(store).key} | ({"to": landing.strip("/")} if landing.strip("/") else {})
    return f"{origin_in(origin)}{settings.root}enter?{urlencode(query, safe='/')}"


def keep_house(store: Store) -> None:
    with suppress(Problem):
        run_on_file(store, warm_up)
    while True:
        with suppress(Problem, OSError):
            sweep(store)
        time.sleep(SWEEP_SECONDS)


def prepare_process(store: Store) -> None:
    """What every serving process needs."""
    settings = store.settings
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    if not is_loopback(settings.host) or settings.proxies:
        logging.getLogger("fittingroom").setLevel(logging.INFO)
    # Uploads and readers fill the temporary folder, and the system's may be small or in memory.
    tempfile.tempdir = str(store.spool)
    # A thread gives up the interpreter at each query; by default it waits 5 ms to get it back.
    sys.setswitchinterval(0.001)


def begin_serving(store: Store, link: str) -> None:
    """Whichever server takes the requests."""
    prepare_process(store)
    threading.Thread(target=keep_house, args=[store], daemon=True).start()
    print(f"Fitting Room is ready at {link}", flush=True)


def serve(app: Flask, store: Store, serve_too: ServeToo, landing: str, open_browser: bool) -> None:
    """Prints the host's link, which leads on to `landing`: a path beneath the start page, such as w/ID."""
    settings = store.settings
    listener = listen(settings)
    server = http_server(app, settings, listener)
    raise_open_file_limit()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    link = host_link(store, listener.getsockname()[1], landing)
    begin_serving(store, link)
    spread_when_crowded(server, listener, settings, serve_too)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    server.run()


def raise_open_file_limit() -> None:
    """Each browser keeps up to six connections open, and macOS starts a process with 256 files."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_000 if hard == resource.RLIM_INFINITY else min(10_000, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
