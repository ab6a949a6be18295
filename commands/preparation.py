"""The options that prepare the data. Each stands for an edit that the page makes by pointing."""

import re
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator

from analysis.building.edits import SetBaseline
from analysis.dataset import Dataset
from analysis.grammar.expression import Name
from analysis.model.edits import Edit
from analysis.model.spec import ModelSpec
from analysis.preparation.edits import CorrectCell, DefineVariable, NameColumn, SetMissingCodes, SetOrder
from analysis.preparation.levels import SetLevels
from analysis.preparation.prepared import prepared
from problems import Problem

FORMS = {
    "rename": ("COLUMN=NAME", "call a column otherwise; the other options and the formula use the new name"),
    "set": ("CASE:COLUMN=VALUE", "correct one cell; an empty VALUE makes it missing"),
    "missing-in": ("COLUMN=CODE", "a code that means missing in one column"),
    "level": ("COLUMN:LEVEL=NAME", "rename a level; those given come first, and those of one name merge"),
    "score": ("COLUMN:LEVEL=NUMBER", "make a category a number; give one for each level"),
    "define": ("NAME=EXPRESSION", "name a variable"),
    "unit": ("COLUMN=UNIT", "for sentences and axes"),
    "baseline": ("COLUMN=LEVEL", "the level that the others are compared with"),
}


def add_preparation_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("preparing the data (all but the last two are repeatable)").add_argument
    for option, (form, purpose) in FORMS.items():
        add(f"--{option}", metavar=form, action="append", default=[], help=purpose)
    add("--time", metavar="COLUMN", default="", help="what orders the cases")
    add("--panel", metavar="COLUMN", default="", help="what separates the series")


def preparing_spec(arguments: Namespace, dataset: Dataset, case_of: Callable[[str], int]) -> ModelSpec:
    """A model with nothing yet but its preparation."""
    spec = ModelSpec()

    def given(option: str) -> Iterator[tuple[str, ...]]:
        for text in getattr(arguments, option.replace("-", "_")):
            yield option_parts(option, text, dataset)

    def edits() -> Iterator[Edit]:
        yield from (NameColumn(*parts) for parts in given("rename"))
        yield from (CorrectCell(case_of(case), column, value) for case, column, value in given("set"))
        for column, code in given("missing-in"):
            yield SetMissingCodes(column, (*spec.recoding_of(column).missing, code))
        levels: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
        for option in ("level", "score"):
            for column, level, value in given(option):
                levels[column][level][option] = value
        for column, own in levels.items():
            names, scores = (
                tuple(each.get(option, "") for each in own.values()) for option in ("level", "score")
            )
            yield SetLevels(column, tuple(own), names, scores)
        yield from (DefineVariable(name, expression) for name, expression in given("define"))
        yield from (NameColumn(column, column, unit) for column, unit in given("unit"))
        yield from (SetBaseline(str(Name(column)), level) for column, level in given("baseline"))
        yield SetOrder(arguments.time, arguments.panel)

    for edit in edits():
        spec = edit.apply(spec, dataset)
        dataset = prepared(dataset, spec)
    return spec


def option_parts(option: str, text: str, dataset: Dataset) -> tuple[str, ...]:
    """Names may hold colons and equals signs, so COLUMN is the longest name that the data have."""
    form = FORMS[option][0]
    names = "|".join(map(re.escape, sorted(dataset.columns, key=len, reverse=True)))
    for column in (names, ".+?"):
        pattern = "".join(
            {"COLUMN": f"`?({column})`?", ":": r"\s*:\s*", "=": r"\s*=\s*"}.get(part, "(.*?)")
            for part in re.split("([:=])", form)
        )
        if found := re.fullmatch(pattern, text.strip(), re.DOTALL):
            if "COLUMN" in form:
                dataset.column(found[re.split("[:=]", form).index("COLUMN") + 1])
            return found.groups()
    raise Problem(f"--{option} cannot read “{text}”.", f"Write it as '{form}'.")
