"""The editor of a category's levels: one edit that renames, orders, merges and scores them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from analysis.building.forms import base_of
from analysis.dataset import Dataset
from analysis.grammar.expression import Call, Constant, Name
from analysis.grammar.functions.categories import factor
from analysis.model.edits import Edit
from analysis.model.parts import with_named
from analysis.model.spec import Baseline, ModelSpec
from analysis.preparation.edits import checked, with_recoding
from analysis.preparation.parts import Level
from analysis.preparation.prepared import column_before_levels, prepared
from analysis.wording.numerals import typed_number
from problems import Problem, did_you_mean

MAX_LEVEL_CHARACTERS = 200


@dataclass(frozen=True)
class SetLevels(Edit):
    """`levels` are the file's own, in the order wanted. Those that get one name become one.

    An empty name leaves a level its own. With any score the column becomes a number.
    """

    column: str
    levels: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    baseline: str = ""  # By its new name. Empty keeps the one that was chosen, if any was.

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        dataset, old = prepared(dataset, spec), spec.recoding_of(self.column)
        column = column_before_levels(dataset, spec, self.column)
        own = factor(column).levels
        levels = self._levels(own, dataset)
        if levels == tuple(Level(level, (level,)) for level in own[: len(levels)]):
            levels = ()
        else:
            levels = _with_absent(levels, old.levels, {*own})
        new = replace(old, levels=levels, kind=old.kind if column.kind == "category" else "category")

        was, now = (
            {level: names.get(level, level) for level in own} for names in (old.new_names, new.new_names)
        )
        successors, predecessors = defaultdict(set), defaultdict(set)
        for level in own:
            successors[was[level]].add(now[level])
            predecessors[now[level]].add(was[level])
        moved = {name: after.copy().pop() for name, after in successors.items() if len(after) == 1}
        renamings = {name: after for name, after in moved.items() if len(predecessors[after]) == 1}
        regrouped = [name for name in successors if name not in renamings and name in predecessors]
        _require_unnamed(spec, new.column, regrouped)
        spec = with_named(with_recoding(spec, new), partial(_with_level_names, new.column, renamings))

        baselines = {
            category: Baseline(
                category, moved.get(level, level) if base_of(category) == new.column else level
            )
            for category, level in spec.baseline_levels.items()
        }
        if self.baseline:
            baselines[new.column] = Baseline(new.column, self.baseline)
        return checked(replace(spec, baselines=tuple(baselines.values())), dataset, self.column)

    def _levels(self, own: list[str], dataset: Dataset) -> tuple[Level, ...]:
        names, scores = (dict(zip(self.levels, texts, strict=False)) for texts in (self.names, self.scores))
        groups: dict[str, Level] = {}
        for member in dict.fromkeys(self.levels):
            if member not in own:
                hint = did_you_mean(member, own[:1000], f"Its values include {', '.join(own[:8])}.")
                raise Problem(f"{self.column} is never “{member}”.", hint)
            name, text = (
                names.get(member, "").strip()[:MAX_LEVEL_CHARACTERS] or member,
                scores.get(member, ""),
            )
            score = (
                typed_number(text, f"The score of {member}", dataset.provenance.decimal)
                if text.strip()
                else None
            )
            group = groups.get(name, Level(name, (), score))
            if group.score != score:
                raise Problem(
                    f"The level {name} has two scores.", "Give it one, or give its parts their own names."
                )
            groups[name] = replace(group, members=(*group.members, member))
        levels = tuple(groups.values())
        scored = {member for level in levels if level.score is not None for member in level.members}
        if scored and (unscored := [level for level in own if level not in scored]):
            raise Problem(
                f"The level {unscored[0]} has no score.",
                "Score every level, or make that one a missing code.",
            )
        return levels


def _with_absent(levels: tuple[Level, ...], old: tuple[Level, ...], present: set[str]) -> tuple[Level, ...]:
    """The editor cannot show a level that only held-out cases have. It keeps its name and its score."""
    named = {level.name: level for level in levels}
    for level in old:
        absent = tuple(member for member in level.members if member not in present)
        if absent and (same := named.get(level.name)):
            named[level.name] = replace(same, members=(*same.members, *absent))
        elif absent == level.members and (level.score is None) == (levels[0].score is None):
            named[level.name] = level
    return tuple(named.values())


def _require_unnamed(spec: ModelSpec, column: Name, levels: list[str]) -> None:
    """These keep their names but not their cases, so whatever names one would change in silence."""
    for level in levels:
        if with_named(spec, partial(_with_level_names, column, {level: f"{level} "})) != spec:
            raise Problem(
                f"A variable, term or filter names the level {level}, whose cases this would change.",
                "Change or remove that first.",
            )


def _with_level_names(column: Name, names: dict[str, str], expression: Any) -> Any:
    """A filter or a term that names a level follows it."""
    if not isinstance(expression, Call):
        return expression
    if expression.function in ("==", "!=", "in", "merge") and column in expression.arguments[:2]:
        parts = (
            Constant(names.get(part.value, part.value))
            if isinstance(part, Constant) and isinstance(part.value, str)
            else part
            for part in expression.arguments
        )
        return Call(expression.function, tuple(parts))
    return Call(
        expression.function, tuple(_with_level_names(column, names, part) for part in expression.arguments)
    )
