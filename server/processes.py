"""A crowd is served by a process for each core. One person is not, since each process has its own caches."""

import logging
import os
import threading
import time
from collections.abc import Callable
from socket import socket
from typing import Any

from analysis.passes import CORES
from problems import Problem
from settings import Settings
from worker import Worker

# A module-level function that serves on the socket with this descriptor.
ServeToo = Callable[[object, Settings, int], None]

CROWD = 24  # Open connections. A browser has up to six.
BACKLOG = 3  # Requests in hand at once.
MAX_PROCESSES = 8  # Enough for a class of the largest size.
LOOK_SECONDS, RESTART_SECONDS = 0.5, 5


def process_count(settings: Settings) -> int:
    if os.name == "nt":  # A child cannot inherit the socket by its descriptor.
        return 1
    return settings.processes or min(CORES, MAX_PROCESSES)


def is_behind(server: Any) -> bool:
    """Such a process closes the connections that it answers, so that a freer one can take them."""
    return len(server.active_channels) >= CROWD and server.task_dispatcher.active_count > BACKLOG


def spread_when_crowded(server: Any, listener: socket, settings: Settings, serve_too: ServeToo) -> None:
    """Whichever process is free takes the next connection. The others end with the first."""

    def keep_one_serving(crowd: int) -> None:
        while len(server.active_channels) < crowd:
            time.sleep(LOOK_SECONDS)
        while True:
            worker = Worker(descriptors=[listener.fileno()])
            try:
                worker.call(serve_too, settings, listener.fileno(), watch=lambda _: None)
            except Problem as problem:
                logging.getLogger("fittingroom").error("A serving process ended: %s", problem.problem)
            worker.close()
            time.sleep(RESTART_SECONDS)

    for others in range(1, process_count(settings)):
        threading.Thread(target=keep_one_serving, args=[others * CROWD], daemon=True).start()
