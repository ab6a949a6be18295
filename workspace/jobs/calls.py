"""What workers are asked to do. It imports no SQL, so that a worker starts quickly."""

import os
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from analysis.dataset import Dataset
from analysis.provenance import Provenance
from data.examples import EXAMPLES
from data.options import Precedent, ReadOptions
from data.storage import load_dataset, save_dataset
from settings import Settings
from workspace.history.holdout import Holdout, open_rows
from workspace.jobs.pool import Progress


def visible_part(path: Path, label: str | None, holdout: Holdout | None) -> Dataset:
    dataset = replace(load_dataset(path), label=label)
    return without_remarks(dataset.take(open_rows(holdout, dataset))) if holdout else dataset


def without_remarks(dataset: Dataset) -> Dataset:
    """What the reader noted can quote a held-out case, or a row of totals that gives some away."""
    unread = "It could not be read as numbers or dates. The reason is withheld while cases are held out."
    columns = {
        name: replace(column, why_text=column.why_text and unread) for name, column in dataset.columns.items()
    }
    withheld = "Any notes on reading the file are withheld, since they may quote a held-out case."
    return replace(dataset, columns=columns, notes=(withheld,))


def read_to_file(
    _progress: Progress, source: Path, name: str, options: ReadOptions, settings: Settings, target: Path
) -> dict[str, Any]:
    from data.read import read_dataset

    dataset = read_dataset(source, name, options, settings)
    save_dataset(dataset, target)
    return {"rows": len(dataset), "label": dataset.label, "options": asdict(options)}


def read_like_to_file(
    _progress: Progress, source: Path, name: str, like: Precedent, settings: Settings, target: Path
) -> dict[str, Any]:
    from data.precedent import read_like

    dataset, options = read_like(source, name, like, settings)
    save_dataset(dataset, target)
    return {"rows": len(dataset), "label": dataset.label, "options": asdict(options)}


def read_provenance(
    _progress: Progress, source: Path, name: str, options: ReadOptions, settings: Settings
) -> tuple[Provenance, tuple[str, ...]]:
    from data.read import read_dataset

    dataset = read_dataset(source, name, options, settings)
    return dataset.provenance, tuple(dataset.columns)


def write_example(_progress: Progress, name: str, target: Path) -> None:
    EXAMPLES[name].write_csv(target)
    with target.open("ab") as file:
        os.fsync(file.fileno())


def on_dataset(
    progress: Progress,
    view: tuple[Path, str | None, Holdout | None],
    function: Callable[..., Any],
    *arguments: Any,
) -> Any:
    return function(visible_part(*view), progress, *arguments)


def write_download(progress: Progress, name: str, path: Path, write: Callable[..., Any], *more: Any) -> str:
    try:
        write(progress, *more, path)
    except Exception:
        path.unlink(missing_ok=True)  # At once, since a full disk has no room to store the failure.
        raise
    return name


def warm_up(_progress: Progress) -> None:
    import data.read  # noqa: F401
