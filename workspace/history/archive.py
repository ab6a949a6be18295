"""A whole workspace as one file: a zip of JSON and Arrow. Every later release must go on reading it."""

import os
import shutil
import zlib
from dataclasses import asdict, dataclass, replace
from errno import EINVAL
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_type_hints
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import orjson
from pydantic import ConfigDict, Field, TypeAdapter

from analysis.model.spec import ModelSpec
from analysis.model.spec_json import spec_from_json, spec_to_json
from analysis.wording.phrases import cases_text
from data.limits import check_bytes, check_shape, check_unpacked, too_large
from data.options import ReadOptions
from data.storage import load_dataset, require, save_dataset
from problems import Problem
from settings import Settings
from workspace.access import Workspace, open_workspace
from workspace.classroom.people import MAX_NAME_CHARACTERS, Person
from workspace.history.seal import Seal, seal_values
from workspace.history.steps import Step, checked_note, restore_history, specs_of, steps_of
from workspace.jobs.calls import visible_part
from workspace.jobs.pool import Progress
from workspace.storage.datasets import new_file, record, run_on_file, source_of
from workspace.storage.store import MEGABYTE, Store
from workspace.storage.tables import datasets, uploads
from workspace.workspaces import insert_workspace

SUFFIX = ".fittingroom"
VERSION = 1
MANIFEST, DATA, ORIGINAL = "fittingroom.json", "data.arrow", "original"
MAX_MANIFEST_MB = 128


@dataclass(frozen=True)
class Manifest:
    """Everything but the data."""

    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    version: Literal[1]
    name: str
    label: str | None
    step: int
    models_searched: Annotated[float, Field(ge=0)]
    seal: Seal | None
    file_name: str | None  # Of the file that the data were read from, where that is included.
    options: ReadOptions
    steps: list[Step]
    models: list[dict[str, Any]]  # One for each step.


@dataclass(frozen=True)
class Packing:
    """What a worker needs to write an archive."""

    manifest: Manifest
    data: Path
    original: Path | None
    withheld: Seal | None  # Its cases are not this person's to see.


def owns_data(workspace: Workspace) -> bool:
    """Only such a person gets the sealed cases, and the original file with its other sheets."""
    seal = workspace.seal
    return workspace.role == "owner" and not workspace.class_id and (not seal or seal.may_open)


def packing_of(store: Store, workspace: Workspace, with_original: bool = False) -> Packing:
    seal, (upload, options) = workspace.seal, source_of(store, workspace)
    own = owns_data(workspace)
    upload = upload if own and with_original else None
    steps = steps_of(store, workspace)
    manifest = Manifest(
        version=1,
        name=workspace.name,
        label=workspace.label,
        step=workspace.step,
        models_searched=float(workspace.models_searched),
        seal=seal if own else None,
        file_name=upload.name if upload else None,
        options=options,
        steps=steps,
        models=[spec_to_json(spec) for spec in specs_of(store, workspace)[: len(steps)]],
    )
    data = store.folder / workspace.dataset_id
    return Packing(manifest, data, upload.path if upload else None, None if own else seal)


def write_archive(progress: Progress, packing: Packing, target: Path) -> None:
    manifest = orjson.dumps(packing.manifest)
    if len(manifest) > MAX_MANIFEST_MB * MEGABYTE:
        raise _history_too_large()
    files = {DATA: packing.data} | ({ORIGINAL: packing.original} if packing.original else {})
    scratch = target.with_name(f"{target.name}.visible")
    try:
        if packing.withheld:
            _save_visible(packing.data, packing.withheld, scratch)
            files[DATA] = scratch
        size, done = sum(path.stat().st_size for path in files.values()), 0
        with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, manifest)
            for name, path in files.items():
                with path.open("rb") as source, archive.open(name, "w", force_zip64=True) as member:
                    while block := source.read(MEGABYTE):
                        done += member.write(block)
                        progress(done / size, "")
    finally:
        scratch.unlink(missing_ok=True)


def _save_visible(data: Path, seal: Seal, target: Path) -> None:
    visible = visible_part(data, None, seal)
    absent = cases_text(len(load_dataset(data)) - len(visible))
    note = f"Saved without the {absent} that someone else had sealed."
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
        manifest, specs, facts = run_on_file(store, _unpack, source, data, original, store.settings, most)
        with store.transaction():
            if manifest.file_name is not None:
                record(store, uploads, person, original, name=manifest.file_name[-MAX_NAME_CHARACTERS:])
                facts["upload"] = original.name
            record(store, datasets, person, data, options=asdict(manifest.options), **facts)
            values = {"dataset": data.name, "label": manifest.label, "step": 1, "step_count": 1}
            values |= {"models_searched": manifest.models_searched, **seal_values(manifest.seal)}
            made = open_workspace(store, person, insert_workspace(store, person, manifest.name, **values))
            restore_history(store, made, zip(manifest.steps, specs, strict=True), manifest.step)
            return open_workspace(store, person, made.id)


def _unpack(
    _progress: Progress, source: Path, data: Path, original: Path, settings: Settings, most_mb: int
) -> tuple[Manifest, list[ModelSpec], dict[str, Any]]:
    """Members are read by name, never past their declared sizes, and into files of our own naming."""
    try:
        check_bytes(source.stat().st_size, settings)
        with ZipFile(source) as archive:
            require(all(member.compress_type in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()))
            size = sum(member.file_size for member in archive.infolist())
            check_unpacked(size, settings)
            if size > most_mb * MEGABYTE:
                raise too_large("Once unpacked, it is larger than", f"{most_mb:,} MB", "person_quota_mb")
            manifest = _manifest_in(archive)
            for name, path in [(DATA, data), (ORIGINAL, original)][: 1 + (manifest.file_name is not None)]:
                with archive.open(name) as member, path.open("wb") as file:
                    shutil.copyfileobj(member, file)
                    file.flush()
                    os.fsync(file.fileno())
        dataset = load_dataset(data, validate=True)
        check_shape(len(dataset), len(dataset.columns), settings)
        specs = list(map(spec_from_json, manifest.models))
        require(manifest.label is None or manifest.label in dataset.columns)
        require(not manifest.seal or (0 < manifest.seal.share < 1 < len(dataset)))
        require(not manifest.seal or 0 <= manifest.seal.seed < 2**63)
        for step, spec in zip(manifest.steps, specs, strict=True):
            _check_step(step, spec)
    except Problem:
        raise
    # RuntimeError is zipfile's word for a password; it and the others are how bad content shows.
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        RuntimeError,
        OSError,
    ) as error:
        if getattr(error, "errno", None) not in (None, EINVAL):  # The disk's fault, not the file's.
            raise
        problem = "This saved workspace is damaged or incomplete."
        raise Problem(problem, "Download it again from where it was saved.") from None
    return replace(manifest, models=[]), specs, {"rows": len(dataset), "label": dataset.label}


def _manifest_in(archive: ZipFile) -> Manifest:
    if (size := archive.getinfo(MANIFEST).file_size) > MAX_MANIFEST_MB * MEGABYTE:
        raise _history_too_large()
    with archive.open(MANIFEST) as member:
        stored = orjson.loads(member.read(size + 1))
    if stored["version"] > VERSION:
        raise Problem("This workspace was saved by a later Fitting Room.", "Upgrade this one to open it.")
    return TypeAdapter(Manifest).validate_python(stored)


def _history_too_large() -> Problem:
    return Problem(
        f"The history is larger than the {MAX_MANIFEST_MB} MB that a saved workspace can hold.",
        "Leave cases out with a filter, which takes less room than omitting them.",
    )


CHOICES = {name: get_args(get_type_hints(ModelSpec)[name]) for name in ("coding", "alternative")}


def _check_step(step: Step, spec: ModelSpec) -> None:
    checked_note(step.note)
    require(0 <= (step.n or 0) < 2**31 and 0 <= step.time < 2**35)
    require(all(getattr(spec, name) in choices for name, choices in CHOICES.items()))
    require(all(part is None or part for part in (spec.response, spec.filter, spec.weights)))
    require(0 < spec.confidence < 1 and all(term.variables for term in spec.terms))
    marked = [*spec.flagged, *spec.omitted]
    require(len(set(marked)) == len(marked) and all(0 < case < 2**31 for case in marked))
