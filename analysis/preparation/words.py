"""A step's preparation in words: what one step changed, and all that a step does to the data."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from analysis.dataset import Column, Dataset, date_text, number_text
from analysis.describing.column_profile import missing_count
from analysis.describing.descriptives import level_counts
from analysis.grammar.expression import LIST, Call, Expression, abbreviated, calls_in, display_name
from analysis.grammar.functions.categories import OTHER, factor
from analysis.grammar.functions.shapes import MISSING_LEVEL
from analysis.grammar.variables import FUNCTIONS, evaluate, learnt
from analysis.model.spec import ModelSpec
from analysis.preparation.names import named_like, renamed
from analysis.preparation.parts import Correction, Level, Recoding
from analysis.preparation.prepared import column_before_levels, prepared
from analysis.wording.phrases import cases_text, listed
from problems import Problem

KIND_WORDS = {"number": "a number", "category": "a category", "date": "a date", "text": "text", None: "read"}


def with_later_names(before: ModelSpec, after: ModelSpec) -> ModelSpec:
    """A renaming changes every part that uses the name, and those changes are no news."""
    before = named_like(before, after)
    return renamed(before, _renamed_variable(before, after))


def _renamed_variable(before: ModelSpec, after: ModelSpec) -> dict[str, str]:
    old, new = ({own.name for own in spec.definitions} for spec in (before, after))
    return dict(zip(old - new, new - old, strict=True)) if len(old - new) == len(new - old) == 1 else {}


def preparation_changes(before: ModelSpec, after: ModelSpec, dataset: Dataset) -> list[str]:
    words = [*_naming_changes(before, after)]
    names, before = _renamed_variable(before, after), with_later_names(before, after)
    made = [own for own in after.corrections if own not in before.corrections]
    cells = {(own.column, own.case) for own in after.corrections}
    words += [f"Correct {_cell(own, dataset, own.change)}" for own in made]
    words += [
        f"Uncorrect {_cell(own, dataset)}"
        for own in before.corrections
        if (own.column, own.case) not in cells
    ]
    for column in dict.fromkeys(own.column.column for own in (*before.recodings, *after.recodings)):
        words += _recoding_changes(before.recoding_of(column), after.recoding_of(column))

    words += [f"Rename {old} to {new}" for old, new in names.items()]
    earlier = {names.get(own.name, own.name): own for own in before.definitions}
    for definition in after.definitions:
        old = earlier.pop(definition.name, None)
        if old is None or old.expression != definition.expression:
            words.append(f"Define {definition}")
        elif old.unit != definition.unit:
            words.append(_unit_change(definition.name, definition.unit))
    words += [f"Remove {name}" for name in earlier]
    if after.order != before.order:
        words.append(f"Order by {after.order}" if after.order else "File order")
    if after.label != before.label:
        words.append(f"Label cases by {after.label}" if after.label else "Labels as at first")
    return words


def _naming_changes(before: ModelSpec, after: ModelSpec) -> Iterator[str]:
    old, new = ({own.original: (own.name, own.unit) for own in spec.namings} for spec in (before, after))
    for original in old | new:
        (was, old_unit), (name, unit) = (each.get(original, (original, "")) for each in (old, new))
        if name != was:
            yield f"Rename {was} to {name}"
        if unit != old_unit:
            yield _unit_change(name, unit)


def _unit_change(name: str, unit: str) -> str:
    return f"{name} in {unit}" if unit else f"No unit for {name}"


def _cell(correction: Correction, dataset: Dataset, change: str = "") -> str:
    if not len(rows := dataset.rows_of(correction.case)):
        return "a case now held out"
    return ": ".join(filter(None, [f"{correction.column.column} of {dataset.labels(rows)[0]}", change]))


def _recoding_changes(old: Recoding, new: Recoding) -> Iterator[str]:
    name = new.column.column
    if new.kind != old.kind:
        yield f"{name} as {KIND_WORDS[new.kind]}"
    if new.missing != old.missing:
        yield f"Missing in {name}: {listed(new.missing)}" if new.missing else f"No missing code in {name}"
    if new.levels != old.levels:
        yield f"{_what_levels_do(old, new)} of {name}"


def _what_levels_do(old: Recoding, new: Recoding) -> str:
    if new.scored:
        return "Score the levels"
    if not new.levels:
        return "Restore the levels"
    merged = {frozenset(level.members) for level in old.levels}
    if any(len(level.members) > 1 and frozenset(level.members) not in merged for level in new.levels):
        return "Merge levels"
    if any(old.new_names.get(member, member) != name for member, name in new.new_names.items()):
        return "Rename levels"
    return "Unscore the levels" if old.scored else "Reorder the levels"


def preparation_list(spec: ModelSpec, dataset: Dataset) -> list[tuple[str, str]]:
    """Each thing done, beside its column. Corrections of held-out cases are left out."""
    done = []
    for naming in spec.namings:
        facts = [f"Called “{naming.original}” in the file." if naming.name != naming.original else ""]
        done.append((naming.name, " ".join(filter(None, [*facts, naming.unit and f"In {naming.unit}."]))))
    for own in spec.corrections:
        if len(rows := dataset.rows_of(own.case)):
            reason = f" Reason: {own.reason}" if own.reason else ""
            done.append((own.column.column, f"{dataset.labels(rows)[0]} corrected: {own.change}.{reason}"))
    for recoding in spec.recodings:
        name, facts = recoding.column.column, [*_recoding_facts(recoding)]
        if recoding.scored:
            facts.append(unscored_text(recoding, column_before_levels(prepared(dataset, spec), spec, name)))
        done += [(name, fact) for fact in facts if fact]
    for definition in spec.definitions:
        unit = f", in {definition.unit}" if definition.unit else ""
        done.append((definition.name, f"Defined as {abbreviated(definition.expression)}{unit}."))
    if spec.order and spec.order.time:
        done.append((spec.order.time.column, "Orders the cases."))
    if spec.order and spec.order.panel:
        done.append((spec.order.panel.column, "Separates one series from another."))
    calls = (own for expression in spec.expressions for own in calls_in(expression))
    for call in dict.fromkeys(own for own in calls if own.function != LIST and FUNCTIONS[own.function].learn):
        with suppress(Problem):  # The fit says why.
            if fact := _learnt_fact(call, prepared(dataset, spec)):
                done.append((display_name(_unfilled(call.arguments[0])), fact))
    places = {name: place for place, name in enumerate(dict(done))}
    return sorted(done, key=lambda own: places[own[0]])


def _unfilled(variable: Expression) -> Expression:
    return variable.arguments[0] if isinstance(variable, Call) and variable.function == "fill" else variable


def _learnt_fact(call: Call, dataset: Dataset) -> str:
    """What a function took from the data, and will use for new cases too."""
    column = evaluate(call.arguments[0], dataset)

    def values(own: list[float]) -> str:
        return listed([_value_text(value, column) for value in own], 50)

    gaps = cases_text(missing_count(column))
    found: Any = learnt(call, dataset)
    match call.function, found:
        case "fill", [median]:
            return f"Filled with the median, {values([median])}, in {gaps}, with an indicator."
        case "fill", _:
            return f"“{MISSING_LEVEL}” is a level, of {gaps}."
        case "ns", [knots, ends]:
            inner = f"knots at {values(knots)}" if knots else "no inner knot"
            return f"A natural spline with {inner}, and ends at {values(ends)}."
        case "scale", [mean, sd]:
            return f"Standardized by the mean, {values([mean])}, and the standard deviation, {sd:.6g}."
        case "cut", [_, labels]:
            return f"In bins: {listed(labels, 50)}."
        case "lump", [common] if rare := sorted({*factor(column).levels} - {*common}):
            return f"Lumped as “{OTHER}”: {listed(rare, 50)}."
        case "trend", [start, _]:
            return f"The trend counts from {column.write_date(start)}."
    return ""


def _value_text(value: float, column: Column) -> str:
    return date_text(value) if column.kind == "date" else number_text(float(f"{value:.6g}"))


def _recoding_facts(recoding: Recoding) -> Iterator[str]:
    if recoding.kind and not recoding.scored:
        yield f"Taken as {KIND_WORDS[recoding.kind]}."
    if recoding.missing:
        yield f"Taken as missing: {listed(recoding.missing, 50)}."
    if recoding.levels:
        levels = "; ".join(map(_level_text, recoding.levels))
        yield f"Scored: {levels}." if recoding.scored else f"Levels, in order: {levels}."


def unscored_text(recoding: Recoding, before: Column) -> str:
    """Of levels that came after the scores were given, with new data or with cases that were held out."""
    words = factor(before)
    counts = level_counts(words)[0].tolist()
    scored = recoding.new_names
    lost = {level: count for level, count in zip(words.levels, counts, strict=True) if level not in scored}
    if not (count := sum(lost.values())):
        return ""
    levels = listed([f"“{level}”" for level, own in lost.items() if own], 8)
    return f"There is no score for {levels}, so {before.name} is missing in {cases_text(count)} more."


def _level_text(level: Level) -> str:
    text = level.name if level.members == (level.name,) else f"{level.name} (from {', '.join(level.members)})"
    return text if level.score is None else f"{text} = {number_text(level.score)}"
