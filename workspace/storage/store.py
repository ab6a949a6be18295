"""The database and the data folder, with transactions."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from analysis.dataset import Dataset
from analysis.passes import CORES
from analysis.pipeline.result import Result
from problems import Problem
from settings import Settings
from workspace.jobs.pool import WorkerPool
from workspace.jobs.turns import Turns
from workspace.refusals import Unavailable
from workspace.storage.cache import BoundedCache
from workspace.storage.disk import BUSY, keep_reserve, spend_reserve, storage_faults
from workspace.storage.schema import migrate
from workspace.storage.tables import server

MEGABYTE = 1 << 20
DATABASE_FILE = "fittingroom.db"
UNFINISHED_BACKUP = "unfinished-backup"
MAX_OPEN_DATASETS = 256
MAX_KEPT_FITS = 512
STARTING_SECONDS = 15
WRITER_SECONDS = 20


@dataclass
class Transaction:
    connection: Connection
    afterwards: list[Callable[[], object]] = field(default_factory=list)
    writing: bool = False
    spent_reserve: bool = False


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.home = Path(settings.home).expanduser().absolute()
        self.open_transaction: ContextVar[Transaction | None] = ContextVar("transaction", default=None)
        self.turn_to_write = threading.Lock()
        require_finished(self.home)
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.engine = engine_for(settings, self.home)
            self.id, self.secret, ending = self.start()
            # Data files, and temporary ones. Another database in this home has other folders.
            self.folder, self.spool = self.home / f"data-{ending}", self.home / f"spool-{ending}"
            for folder in (self.folder, self.spool):
                folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            problem = f"The folder {self.home} cannot hold workspaces: {error.strerror}."
            raise Problem(problem, "Choose another with --home.") from None
        if self.engine.name == "sqlite":
            event.listen(self.engine, "before_execute", self.wait_to_write)
        self.datasets = BoundedCache(MAX_OPEN_DATASETS, settings.cache_mb * MEGABYTE, bytes_in)
        room = settings.fit_cache_mb * MEGABYTE
        self.fits = BoundedCache(MAX_KEPT_FITS, room, bytes_for, large=room / 5)
        self.turns = Turns(max(min(CORES - 1, settings.workers), 1))
        # Separate pools, so that long searches and exports never keep a small upload waiting.
        self.job_pool = WorkerPool(settings.workers)
        self.export_pool = WorkerPool(settings.workers)
        self.file_pool = WorkerPool(settings.workers, max_waiting=max(settings.threads // 2, 1))

    def start(self) -> tuple[str, str, str]:
        """Waits a little for a database that is starting, or that another server is making."""
        deadline = time.monotonic() + STARTING_SECONDS
        while True:
            try:
                migrate(self.engine)
                with self.engine.connect() as connection:
                    row = connection.execute(server.select()).one()
                return row.id, row.secret, row.folder
            except exc.DBAPIError as error:
                passing = self.engine.name != "sqlite" or "locked" in str(error.orig)
                if not passing or time.monotonic() > deadline:
                    hint = "Check the home folder and FITTINGROOM_DATABASE_URL."
                    raise Unavailable(f"The database cannot be opened: {error.orig}.", hint) from None
                time.sleep(0.2)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Commits at the end of the outermost block; inner blocks join it.

        Reads see what is committed. SQLite's one write lock is held from the first write to the commit,
        so do slow work before writing.
        """
        if outer := self.open_transaction.get():
            with storage_faults():
                yield outer.connection
            return
        with storage_faults(), self.engine.connect() as connection:
            token = self.open_transaction.set(current := Transaction(connection))
            try:
                with connection.begin():
                    yield connection
            finally:
                self.open_transaction.reset(token)
                if current.writing:
                    self.turn_to_write.release()
        for action in current.afterwards:
            action()
        if current.spent_reserve:
            keep_reserve(self.home)

    def wait_to_write(self, _connection: Connection, statement: Any, *_rest: object) -> None:
        """Writers queue here, because SQLite's own waiting sleeps and lets newcomers overtake."""
        current = self.open_transaction.get()
        if current and not current.writing and statement.is_dml:
            current.writing = self.turn_to_write.acquire(timeout=WRITER_SECONDS)
            if not current.writing:
                raise Unavailable(*BUSY.args)
            current.spent_reserve = statement.is_delete and spend_reserve(self.home)

    def after_commit(self, action: Callable[[], object]) -> None:
        """For what cannot be rolled back, such as deleting a file."""
        if outer := self.open_transaction.get():
            outer.afterwards.append(action)
        else:
            action()

    def close(self) -> None:
        self.job_pool.close()
        self.file_pool.close()
        self.export_pool.close()
        self.engine.dispose()


def require_finished(home: Path) -> None:
    if (home / UNFINISHED_BACKUP).exists():
        raise Problem(f"The backup in {home} was never finished.", "Use an earlier one.")


def bytes_in(dataset: Dataset) -> int:
    columns = dataset.columns.values()
    return sum(c.values.nbytes + (0 if c.dictionary is None else c.dictionary.nbytes) for c in columns)


def bytes_for(fit: Result) -> int:
    """With its case table and plots, a fit holds about a dozen numbers for each row."""
    return 8 * (12 * len(fit.dataset) + 6 * fit.encoding.width * len(fit.encoding.columns))


def engine_for(settings: Settings, home: Path) -> Engine:
    options: dict[str, Any] = {"pool_size": settings.threads, "max_overflow": 8, "hide_parameters": True}
    options["pool_use_lifo"] = True
    if not settings.database_url:
        prepare_file(home / DATABASE_FILE)
        # The driver then begins a transaction at the first write, not the first read.
        arguments = {"isolation_level": "IMMEDIATE", "timeout": WRITER_SECONDS, "check_same_thread": False}
        url = URL.create("sqlite", database=str(home / DATABASE_FILE))
        engine = create_engine(url, connect_args=arguments, **options)
        event.listen(engine, "connect", prepare_sqlite)
        return engine
    if not settings.database_url.startswith("postgres"):
        raise Problem("The database URL is not PostgreSQL’s.", "Write postgresql://user:password@host/name.")
    try:
        url = make_url(settings.database_url).set(drivername="postgresql+psycopg")
        return create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 5}, **options)
    except ImportError:
        raise Problem("PostgreSQL’s driver is absent.", "Install fittingroom[postgresql].") from None
    except (exc.ArgumentError, ValueError):
        raise Problem(
            "The database URL is malformed.", "Write postgresql://user:password@host/name."
        ) from None


def prepare_file(database: Path) -> None:
    if sqlite3.sqlite_version_info < (3, 35):  # For RETURNING.
        problem = f"This Python has SQLite {sqlite3.sqlite_version}, and Fitting Room needs 3.35 or later."
        raise Problem(problem, "Use a newer Python, the Docker image or PostgreSQL.")
    if not database.exists():
        database.touch(0o600)
    with suppress(OSError):  # Some file systems have no modes.
        database.chmod(0o600)  # It holds everyone's keys, and its folder may be open to others.
    if not Path(f"{database}-shm").exists():
        spend_reserve(database.parent)  # SQLite needs room for that file.


def prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
