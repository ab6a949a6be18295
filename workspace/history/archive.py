"""A whole workspace as one file: a zip of JSON and Arrow. Every later release must go on reading it."""

import json
import os
import shutil
import zlib
from dataclasses import asdict, dataclass, replace
from errno import EINVAL
from pathlib import Path
from typing import Annotated, Any, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter

from analysis.case_list import CaseList, joined_pieces, piece_bytes
from analysis.model.as_json import from_json, stored_by_later_release, to_json
from analysis.model.parts import named_in
from analysis.model.spec import ModelSpec
from analysis.wording.phrases import cases_text
from data.limits import check_bytes, check_shape, check_unpacked, too_large
from data.options import ReadOptions
from data.storage import load_dataset, require, save_dataset
from problems import Problem
from settings import Settings
from workspace.access import Workspace, open_workspace
from workspace.classroom.people import MAX_NAME_CHARACTERS, Person
from workspace.history.documents import StoredDocument, documents_of, put_documents
from workspace.history.first_format import upgraded_manifest
from workspace.history.holdout import Holdout, open_rows
from workspace.history.step import Step
from workspace.history.steps import checked_note, restore_history, steps_of, visible_spec, whole_specs_of
from workspace.jobs.calls import visible_part
from workspace.jobs.pool import Progress
from workspace.storage.datasets import data_file, new_file, record, run_on_file, source_of
from workspace.storage.store import MEGABYTE, Store
from workspace.storage.tables import datasets, uploads
from workspace.workspaces import insert_workspace

SUFFIX = ".fittingroom"
VERSION = 2
MANIFEST, DATA, ORIGINAL, PIECES = "fittingroom.json", "data.arrow", "original", "cases/"
MAX_MANIFEST_MB = 128
MAX_LISTED_CASES = 100_000_000  # Over all the distinct lists, which are in memory together.


@dataclass(frozen=True)
class Manifest:
    """Everything but the data."""

    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    version: Literal[2]
    name: str
    label: str | None
    step: int
    tip: int
    models_searched: Annotated[float, Field(ge=0)]
    seal: dict[str, Any] | None  # The hold-out.
    file_name: str | None  # Of the file that the data were read from, where that is included.
    options: ReadOptions
    steps: list[dict[str, Any]]
    models: list[dict[str, Any]]  # One for each step.
    documents: list[StoredDocument]


class ZippedLists:
    """Long case lists as members of the zip, a piece in each."""

    def __init__(self, archive: ZipFile | None = None) -> None:
        self.archive, self.size = archive, 0
        self.lists: dict[tuple[str, ...], CaseList] = {}

    def put(self, cases: CaseList) -> None:
        if (pieces := tuple(cases.pieces)) not in self.lists:
            self._count(len(cases))
            self.lists[pieces] = cases

    def get(self, pieces: tuple[str, ...]) -> CaseList:
        if pieces not in self.lists and self.archive:
            self._count(sum(self.archive.getinfo(PIECES + name).file_size for name in pieces) // 4)
            self.lists[pieces] = joined_pieces(self.archive.read(PIECES + name) for name in pieces)
        return self.lists[pieces]

    def members(self) -> dict[str, bytes]:
        pieces = {name: piece for cases in self.lists.values() for name, piece in cases.pieces.items()}
        return {PIECES + name: piece_bytes(piece) for name, piece in pieces.items()}

    def _count(self, cases: int) -> None:
        self.size += cases
        if self.size > MAX_LISTED_CASES:
            raise _history_too_large()


@dataclass(frozen=True)
class Packing:
    """What a worker needs to write an archive."""

    manifest: Manifest
    pieces: dict[str, bytes]
    data: Path
    original: Path | None
    withheld: Holdout | None  # Its cases are not this person's to see.


def packing_of(store: Store, workspace: Workspace, with_original: bool = False) -> Packing:
    holdout, (upload, options) = workspace.holdout, source_of(store, workspace)
    own = workspace.owns_data
    upload = upload if own and with_original else None
    steps, lists = steps_of(store, workspace), ZippedLists()
    specs = whole_specs_of(store, workspace)[: len(steps)]
    if holdout and not own:
        steps = [replace(step, origin=replace(step.origin, words="")) for step in steps]
        specs = [visible_spec(store, workspace, spec) for spec in specs]
    manifest = Manifest(
        version=2,
        name=workspace.name,
        label=workspace.label,
        step=workspace.step,
        tip=workspace.tip,
        models_searched=float(workspace.models_searched),
        seal=to_json(holdout, lists) if own else None,
        file_name=upload.name if upload else None,
        options=options,
        steps=to_json(steps),
        models=to_json(specs, lists),
        documents=documents_of(store, workspace),
    )
    data = data_file(store, workspace.dataset_id)
    return Packing(manifest, lists.members(), data, upload.path if upload else None, None if own else holdout)


def write_archive(progress: Progress, packing: Packing, target: Path) -> None:
    manifest = json.dumps(asdict(packing.manifest))
    if len(manifest) > MAX_MANIFEST_MB * MEGABYTE:
        raise _history_too_large()
    files = {DATA: packing.data} | ({ORIGINAL: packing.original} if packing.original else {})
    scratch = target.with_name(f"{target.name}.visible")
    try:
        if packing.withheld:
            _save_visible(packing.data, packing.withheld, scratch)
            files[DATA] = scratch
        elif not packing.original:  # The rows that were skipped belong to the original file.
            dataset = load_dataset(packing.data)
            save_dataset(replace(dataset, provenance=dataset.provenance.of_cases_only()), scratch)
            files[DATA] = scratch
        size, done = sum(path.stat().st_size for path in files.values()), 0
        with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in {MANIFEST: manifest.encode(), **packing.pieces}.items():
                archive.writestr(name, content)
            for name, path in files.items():
                with path.open("rb") as source, archive.open(name, "w", force_zip64=True) as member:
                    while block := source.read(MEGABYTE):
                        done += member.write(block)
                        progress(done / size, "")
    finally:
        scratch.unlink(missing_ok=True)


def _save_visible(data: Path, holdout: Holdout, target: Path) -> None:
    visible = visible_part(data, None, holdout)
    absent = cases_text(len(load_dataset(data)) - len(visible))
    note = f"Saved without the {absent} that someone else had held out."
    save_dataset(replace(visible, notes=(note,)), target)


def is_archive(path: Path, name: str) -> bool:
    """By its name, or by that of its first member, which a zip has at byte 30."""
    if name.lower().endswith(SUFFIX):
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(30 + len(MANIFEST))
    return start.startswith(b"PK") and start[30:] == MANIFEST.encode()


def open_archive(store: Store, person: Person, source: Path) -> Workspace:
    """Makes a new workspace, or else stores nothing."""
    with new_file(store) as data, new_file(store) as original:
        most = store.settings.most_unpacked_mb if person.role == "host" else store.settings.person_quota_mb
        manifest, history, holdout, facts = run_on_file(
            store, _unpack, source, data, original, store.settings, most
        )
        with store.transaction():
            if manifest.file_name is not None:
                record(store, uploads, person, original, name=manifest.file_name[-MAX_NAME_CHARACTERS:])
                facts["upload"] = original.name
            record(store, datasets, person, data, options=asdict(manifest.options), **facts)
            values = {"label": manifest.label, "models_searched": manifest.models_searched}
            made = insert_workspace(store, person, manifest.name, data.name, holdout, **values)
            restore_history(store, made, history, manifest.step, manifest.tip)
            put_documents(store, made, manifest.documents)
            return open_workspace(store, person, made.id)


def _unpack(
    _progress: Progress, source: Path, data: Path, original: Path, settings: Settings, most_mb: int
) -> tuple[Manifest, list[tuple[Step, ModelSpec]], Holdout | None, dict[str, Any]]:
    """Members are read by name, never past their declared sizes, and into files of our own naming."""
    try:
        check_bytes(source.stat().st_size, settings)
        with ZipFile(source) as archive:
            require(all(member.compress_type in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()))
            size = sum(member.file_size for member in archive.infolist())
            check_unpacked(size, settings)
            if size > most_mb * MEGABYTE:
                raise too_large("Once unpacked, it is larger than", f"{most_mb:,} MB", "person_quota_mb")
            manifest, lists = _manifest_in(archive), ZippedLists(archive)
            specs = from_json(list[ModelSpec], manifest.models, lists)
            holdout = from_json(Holdout, manifest.seal, lists) if manifest.seal else None
            files = {DATA: data} if manifest.file_name is None else {DATA: data, ORIGINAL: original}
            for name, path in files.items():
                with archive.open(name) as member, path.open("wb") as file:
                    shutil.copyfileobj(member, file)
                    file.flush()
                    os.fsync(file.fileno())
        dataset = load_dataset(data, validate=True)
        check_shape(int(dataset.cases[-1]), len(dataset.columns), settings)
        history = list(zip(from_json(list[Step], manifest.steps), specs, strict=True))
        require(manifest.label is None or manifest.label in dataset.columns)
        _check_history(history, holdout)
        if holdout:
            require(0 < holdout.share < 1 and 0 <= holdout.seed < 2**63)
            require(0 < len(open_rows(holdout, dataset)) < len(dataset))
    except Problem:
        raise
    # RuntimeError is zipfile's word for a password; it and the others are how bad content shows.
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        OverflowError,
        TypeError,
        ValueError,
        RuntimeError,
        OSError,
    ) as error:
        if getattr(error, "errno", None) not in (None, EINVAL):  # The disk's fault, not the file's.
            raise
        problem = "This saved workspace is damaged or incomplete."
        raise Problem(problem, "Download it again from where it was saved.") from None
    return (
        replace(manifest, steps=[], models=[]),
        history,
        holdout,
        {"rows": len(dataset), "label": dataset.label},
    )


def _manifest_in(archive: ZipFile) -> Manifest:
    if (size := archive.getinfo(MANIFEST).file_size) > MAX_MANIFEST_MB * MEGABYTE:
        raise _history_too_large()
    with archive.open(MANIFEST) as member:
        stored = json.loads(member.read(size + 1), parse_constant=str)
    if stored["version"] > VERSION:
        raise stored_by_later_release()
    return TypeAdapter(Manifest).validate_python(
        upgraded_manifest(stored) if stored["version"] == 1 else stored
    )


def _history_too_large() -> Problem:
    return Problem(
        "The history is larger than a saved workspace can hold.",
        "Leave cases out with a filter, which takes less room than omitting them.",
    )


def _check_history(history: list[tuple[Step, ModelSpec]], holdout: Holdout | None) -> None:
    for step, spec in history:
        checked_note(step.note)
        require(0 <= (step.n or 0) < 2**31 and 0 <= step.time < 2**35 and spec.well_formed)
    named = set(named_in((holdout, *(spec for _, spec in history))))
    for numbers in (cases.numbers for cases in named if isinstance(cases, CaseList)):
        require(numbers.ndim == 1 and bool((np.diff(np.sort(numbers), prepend=0) > 0).all()))
