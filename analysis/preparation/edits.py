"""Edits that prepare the data. They name columns as the step that they start from does."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from analysis.case_list import CaseList
from analysis.dataset import Column, Dataset, Kind, date_text, number_text
from analysis.grammar.expression import Name, abbreviated, columns_in
from analysis.grammar.formula import parse_variable
from analysis.grammar.variables import evaluate, looks_back
from analysis.model.edits import MAX_REASON_CHARACTERS, AddTerms, Edit
from analysis.model.spec import ModelSpec
from analysis.preparation.names import renamed
from analysis.preparation.parts import (
    Correction,
    Definition,
    Label,
    Naming,
    Order,
    Recoding,
    are_modest,
    codes_in,
    name_taken,
)
from analysis.preparation.prepared import column_as_read, column_before_levels, prepared
from analysis.timeline import timeline_of
from analysis.wording.numerals import typed_in_column
from analysis.wording.phrases import listed
from problems import Problem

MAX_CORRECTIONS, MAX_DEFINITIONS, MAX_MISSING_CODES = 1000, 200, 50
MAX_NAME_CHARACTERS, MAX_UNIT_CHARACTERS, MAX_CELL_CHARACTERS = 100, 30, 1000


def checked(spec: ModelSpec, dataset: Dataset, name: str) -> ModelSpec:
    """Once a column has changed: drops a baseline that is gone, and refuses any other loss."""
    dataset, kept = _prepared_after_change(dataset, spec, name), []
    _check_order(dataset, name)
    for baseline in spec.baselines:
        with suppress(Problem):
            baseline.applied_to(dataset)
            kept.append(baseline)
    spec = replace(spec, baselines=tuple(kept))
    for expression in spec.expressions:
        if name in columns_in(expression):
            try:
                evaluate(parse_variable(str(expression), dataset), dataset)
            except Problem as error:
                problem = (
                    f"This step uses {abbreviated(expression)}, which would no longer hold. {error.problem}"
                )
                raise Problem(problem, "Drop or change that first.") from None
    return spec


def _prepared_after_change(dataset: Dataset, spec: ModelSpec, name: str) -> Dataset:
    try:
        return prepared(dataset, spec)
    except Problem as error:
        # This raises if the change itself is at fault.
        before = prepared(dataset, replace(spec, definitions=(), order=None, label=None))
        users = [own.name for own in spec.definitions if name in columns_in(spec.expanded(own.expression))]
        if not (users and name in before.columns):
            raise
        problem = f"What is made from {name} ({listed(users, 5)}) would no longer hold. {error.problem}"
        raise Problem(problem, "Change or remove that definition first.") from None


def _check_order(dataset: Dataset, changed: str) -> None:
    if changed in (dataset.time, dataset.panel):
        timeline_of(dataset)


def with_recoding(spec: ModelSpec, recoding: Recoding) -> ModelSpec:
    recodings = {own.column: own for own in (*spec.recodings, recoding)}
    return replace(spec, recodings=tuple(own for own in recodings.values() if own != Recoding(own.column)))


def typed_cell(column: Column, text: str, dataset: Dataset) -> str:
    """What someone typed, as `Column.texts` would write it."""
    text = text.strip()
    if len(text) > MAX_CELL_CHARACTERS:
        raise Problem("The value is too long.", f"Keep it to {MAX_CELL_CHARACTERS:,} characters.")
    if not text or column.dictionary is not None:
        return text
    value = typed_in_column(text, column, dataset.provenance.decimal)
    return date_text(value) if column.kind == "date" else number_text(value)


@dataclass(frozen=True)
class CorrectCell(Edit):
    """An empty value makes the cell missing. The file's own value takes the correction back."""

    case: int
    column: str
    value: str = ""
    reason: str = ""

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        dataset = prepared(dataset, spec)
        if not len(rows := dataset.rows_of([self.case])):
            raise Problem(f"There is no case {self.case}.", "Choose one in the case table.")
        read = column_as_read(dataset, self.column)
        old, cell = read.texts(rows)[0], (Name(self.column), CaseList([self.case]))
        others = tuple(own for own in spec.corrections if (own.column, own.case) != cell)
        if self.value.strip() == old or (new := self._as_in_file(spec, dataset, read)) == old:
            return replace(spec, corrections=others)
        if len(others) >= MAX_CORRECTIONS:
            raise Problem(
                f"A step holds at most {MAX_CORRECTIONS:,} corrections.",
                "Correct the file, and replace the data.",
            )
        correction = Correction(*cell, old, new, self.reason.strip()[:MAX_REASON_CHARACTERS])
        if correction not in spec.corrections:
            spec = replace(spec, corrections=(*others, correction))
        _check_order(prepared(dataset, spec), self.column)
        return spec

    def _as_in_file(self, spec: ModelSpec, dataset: Dataset, read: Column) -> str:
        """It may be typed as the page now shows the column: under a level's new name, or as another kind."""
        recoding, text = spec.recoding_of(self.column), self.value.strip()
        if text not in recoding.new_names and (members := recoding.file_levels.get(text)):
            if len(members) == 1:
                return members[0]
            if recoding.scored:
                problem = f"Several levels of {self.column} have the score {recoding.shown(text)}."
                raise Problem(problem, f"Give one of {listed(members, 8)}.")
            return text  # Which of the merged levels it is, nobody has said.
        if recoding.scored and text and text not in recoding.new_names:
            raise Problem(f"{self.column} has no level or score “{text[:40]}”.", "Give one of its levels.")
        if recoding.kind not in ("number", "date") or recoding.kind == read.kind or recoding.levels:
            return typed_cell(read, text, dataset)
        text = typed_cell(dataset.columns[self.column], text, dataset)
        if read.kind == "number":  # Dates that the file writes as 20200131.
            return text.replace("-", "")
        return text.replace(".", dataset.provenance.decimal or ".")


@dataclass(frozen=True)
class SetKind(Edit):
    column: str
    kind: Kind

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        dataset = prepared(dataset, spec)
        if self.kind == dataset.column(self.column).kind:
            return spec
        kind = None if self.kind == column_as_read(dataset, self.column).kind else self.kind
        old = spec.recoding_of(self.column)
        levels = tuple(replace(level, score=None) for level in old.levels) if self.kind == "category" else ()
        return checked(with_recoding(spec, replace(old, kind=kind, levels=levels)), dataset, self.column)


@dataclass(frozen=True)
class SetMissingCodes(Edit):
    """All the values that stand for a missing one in a column."""

    column: str
    codes: tuple[str, ...] = ()

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        dataset, old = prepared(dataset, spec), spec.recoding_of(self.column)
        column = column_before_levels(dataset, spec, self.column, missing=False)
        typed = (text if text in old.missing else typed_cell(column, text, dataset) for text in self.codes)
        codes = tuple(dict.fromkeys(filter(None, typed)))
        if len(codes) > MAX_MISSING_CODES:
            raise Problem(f"A column has at most {MAX_MISSING_CODES} missing codes.", "Use a filter instead.")
        for code in set(codes).difference(old.missing):
            (value,) = codes_in(column, [code])
            if (column.dictionary is not None and value < 0) or not (column.values == value).any():
                raise Problem(f"{self.column} is never “{code}”.", "Give the code as the file writes it.")
        return checked(with_recoding(spec, replace(old, missing=codes)), dataset, self.column)


@dataclass(frozen=True)
class NameColumn(Edit):
    """An empty name is the file's own, or leaves a named variable's as it is."""

    column: str
    name: str = ""
    unit: str = ""

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        dataset = prepared(dataset, spec)
        column, unit = dataset.column(self.column), _one_line(self.unit, "unit", MAX_UNIT_CHARACTERS)
        original = column.original or column.name
        name = _one_line(self.name, "name", MAX_NAME_CHARACTERS) or original
        if name not in (original, column.name):
            _require_free(name, dataset)
        spec = renamed(spec, {column.name: name})
        if column.definition:
            changed = (
                replace(own, name=name, unit=unit) if own.name == column.name else own
                for own in spec.definitions
            )
            return replace(spec, definitions=tuple(changed))
        namings = {own.original: own for own in (*spec.namings, Naming(original, name, unit))}
        return replace(
            spec, namings=tuple(own for own in namings.values() if own.unit or own.name != own.original)
        )


@dataclass(frozen=True)
class DefineVariable(Edit):
    name: str
    expression: str
    unit: str = ""
    replacing: str = ""  # The named variable that it changes.
    add: bool = False  # To the model.

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        dataset = prepared(dataset, spec)
        if not (name := _one_line(self.name, "name", MAX_NAME_CHARACTERS)):
            raise Problem("The variable has no name.", "Give it one, such as Age.")
        if self.replacing and not dataset.column(self.replacing).definition:
            raise Problem(
                f"{self.replacing} is a column of the file.", "Give the new variable a name of its own."
            )
        if name != self.replacing:
            _require_free(name, dataset)
        if name not in dataset.columns and name in columns_in(parse_variable(self.expression)):
            raise _circular([name, name])
        unit = _one_line(self.unit, "unit", MAX_UNIT_CHARACTERS)
        definitions = {own.name: own for own in spec.definitions}
        definitions[self.replacing or name] = Definition(name, parse_variable(self.expression, dataset), unit)
        if len(definitions) > MAX_DEFINITIONS:
            raise Problem(f"A step holds at most {MAX_DEFINITIONS} named variables.", "Remove some.")
        spec = renamed(replace(spec, definitions=tuple(definitions.values())), {self.replacing or name: name})
        spec = replace(spec, definitions=_sources_first(spec.definitions))
        if not are_modest(spec.definitions):
            raise Problem(f"Written out in full, {name} is too long.", "Build it from fewer parts.")
        _require_own_order(spec)
        spec = checked(spec, dataset, name)
        return AddTerms(str(Name(name))).apply(spec, prepared(dataset, spec)) if self.add else spec


@dataclass(frozen=True)
class RemoveVariable(Edit):
    """With the terms that it takes part in."""

    name: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        definitions = tuple(own for own in spec.definitions if own.name != self.name)
        if definitions == spec.definitions:
            raise Problem(f"{self.name} is not a named variable.", "A column of the file always stays.")
        terms = tuple(term for term in spec.terms if self.name not in term.columns)
        baselines = tuple(own for own in spec.baselines if self.name not in columns_in(own.category))
        spec = replace(spec, terms=terms, definitions=definitions, baselines=baselines)
        if any(self.name in columns_in(expression) for expression in spec.expressions):
            raise Problem(
                f"{self.name} is still used by the response, an option or another variable.",
                "Change that first.",
            )
        return spec


@dataclass(frozen=True)
class SetOrder(Edit):
    """Columns by name. Empty is none."""

    time: str = ""
    panel: str = ""

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        dataset = prepared(dataset, spec)
        time, panel = (Name(dataset.column(name).name) if name else None for name in (self.time, self.panel))
        if time and time == panel:
            raise Problem(f"{self.time} cannot both order the cases and separate the series.", "Choose one.")
        spec = replace(spec, order=Order(time, panel) if time or panel else None)
        _require_own_order(spec)
        timeline_of(prepared(dataset, spec))
        return spec


@dataclass(frozen=True)
class SetLabel(Edit):
    column: str = ""  # Empty for case numbers.

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        spec = replace(spec, label=None)
        dataset = prepared(dataset, spec)
        if self.column == (dataset.label or ""):
            return spec
        return replace(spec, label=Label(Name(dataset.column(self.column).name) if self.column else None))


def _one_line(text: str, what: str, most: int) -> str:
    if len(text := " ".join(text.split())) > most:
        raise Problem(f"The {what} is too long.", f"Keep it to {most} characters.")
    return text


def _require_free(name: str, dataset: Dataset) -> None:
    """A name in the file stays taken, since a table of new cases may use it."""
    if name in dataset.columns or name in dataset.as_read.columns:
        raise name_taken(name)


def _sources_first(definitions: Iterable[Definition]) -> tuple[Definition, ...]:
    named, ordered = {own.name: own for own in definitions}, dict[str, Definition]()

    def place(name: str, path: list[str]) -> None:
        if name in path:
            raise _circular([*path[path.index(name) :], name])
        if name in named and name not in ordered:
            for source in columns_in(named[name].expression):
                place(source, [*path, name])
            ordered[name] = named[name]

    for name in named:
        place(name, [])
    return tuple(ordered.values())


def _circular(names: list[str]) -> Problem:
    return Problem(f"That is circular: {' needs '.join(names)}.", "Build it from other columns.")


def _require_own_order(spec: ModelSpec) -> None:
    for name in (spec.order.time, spec.order.panel) if spec.order else ():
        if name and looks_back(spec.expanded(name)):
            raise _circular([name.column, "the order of the cases", name.column])
