"""The editor of a category's levels. Changes gather in a draft, which Apply makes one step."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import zip_longest

import dash_bootstrap_components as dbc
from dash import html
from pydantic import TypeAdapter, ValidationError

from analysis.building.edits import ChangeForm
from analysis.dataset import Floats, number_text
from analysis.describing.levels import LevelFigures, level_figures
from analysis.grammar.expression import Name, call, columns_in, display_name
from analysis.grammar.functions.categories import OTHER, factor
from analysis.preparation.levels import SetLevels
from analysis.preparation.prepared import column_before_levels
from analysis.wording.formats import number
from analysis.wording.numerals import typed_number
from analysis.wording.phrases import counted, listed
from components.framework import Action, Children, Node, View, dense
from components.framework.actions import take_step
from components.framework.cards import note
from components.framework.controls import hidden, number_field, row, tick
from components.framework.tables import fitted_name
from components.framework.wiring import REPEATS, STAYS, attributes, labelled, sends
from components.terms.fields import MAX_LEVELS_LISTED, submit
from figures.names import short_name
from problems import Problem
from workspace.history.windows import Window

USUAL_FEWEST = "30"
UNSCORED = "Put the levels in order, lowest first, or type their scores"
NUMERAL = re.compile(r"-?\d+")


@dataclass(frozen=True)
class Draft:
    """A row for each of the file's levels, in the order wanted."""

    start: str  # The levels and the recoding that it began from. It is forgotten if they change.
    levels: tuple[str, ...]
    names: tuple[str, ...]
    scores: tuple[str, ...] = ()  # Empty unless it is being scored.

    def in_order(self, levels: list[str]) -> "Draft":
        """Levels of one name stay together."""
        names = dict(zip(self.levels, self.names, strict=True))
        first = list(dict.fromkeys(names[level] for level in levels))
        places = [self.levels.index(own) for own in sorted(levels, key=lambda own: first.index(names[own]))]
        rows = (self.levels, self.names, self.scores)
        return Draft(self.start, *(tuple(own[at] for at in places if own) for own in rows))

    @property
    def ranks(self) -> tuple[str, ...]:
        places = {name: str(rank) for rank, name in enumerate(dict.fromkeys(self.names), 1)}
        return tuple(places[name] for name in self.names)

    @property
    def first_scores(self) -> tuple[str, ...]:
        """Numerals score as themselves. The alphabet's order is seldom a scale's, so it gives no scores."""
        if all(NUMERAL.fullmatch(name) for name in self.names):
            return self.names
        if list(self.names) in (sorted(self.names), sorted(self.names, key=str.casefold)):
            return ("",) * len(self.names)
        return self.ranks

    def named(self, levels: list[str], name: str) -> "Draft":
        pairs = zip(self.levels, self.names, strict=True)
        return replace(self, names=tuple(name if level in levels else own for level, own in pairs))


DRAFT = TypeAdapter(Draft)


def _option(column: str) -> str:
    return f"levels {column}"


def _figures(view: View, column: str) -> dict[str, LevelFigures]:
    response: Floats | None = None
    with suppress(Problem):
        if view.spec.response and column not in columns_in(view.spec.response):
            response = view.fit.sample.response
    return level_figures(factor(column_before_levels(view.dataset, view.spec, column)), response)


def _as_it_stands(view: View, column: str, own: list[str]) -> Draft:
    recoding = view.spec.recoding_of(column)
    levels = tuple(dict.fromkeys([*(level for level in recoding.new_names if level in own), *own]))
    given = {member: level.score for level in recoding.levels for member in level.members}
    scores = ("" if (score := given.get(level)) is None else number_text(score) for level in levels)
    names = tuple(recoding.new_names.get(level, level) for level in levels)
    return Draft(repr((own, recoding.levels)), levels, names, tuple(scores) if recoding.scored else ())


@dataclass(frozen=True)
class EditLevels(Action):
    """The whole form comes with each button, so nothing that was typed is lost."""

    column: str
    how: str = "apply"
    levels: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    ticked: tuple[str, ...] = ()
    fewest: str = USUAL_FEWEST

    def run(self, view: View) -> Window | None:
        figures = _figures(view, self.column)
        if sorted(self.levels) != sorted(figures) or {len(self.names), len(self.scores)} - {0, len(figures)}:
            raise Problem(f"The levels of {self.column} have changed.", "Look at them again.")
        names = tuple(
            name.strip() or level for level, name in zip_longest(self.levels, self.names, fillvalue="")
        )
        if self.how == "apply":
            if self.scores and not any(score.strip() for score in self.scores):
                raise Problem("No level has a score yet.", UNSCORED + ".")
            window = take_step(view, SetLevels(self.column, self.levels, names, self.scores).apply)
            view.visit.set_options({"dialog": None, _option(self.column): None})
            return window
        draft = Draft(_as_it_stands(view, self.column, list(figures)).start, self.levels, names, self.scores)
        view.visit.set_options({_option(self.column): asdict(self._changed(draft, figures))})
        return None

    def _changed(self, draft: Draft, figures: dict[str, LevelFigures]) -> Draft:
        levels, names = list(draft.levels), dict(zip(draft.levels, draft.names, strict=True))
        counts, ranked = Counter[str](), draft.scores == draft.ranks or {*draft.scores} == {""}
        for level in levels:
            counts[names[level]] += figures[level].count
        match self.how.split():
            case ["merge"]:
                merged = dict.fromkeys(names[level] for level in levels if level in self.ticked)
                if len(merged) < 2:
                    raise Problem("Tick at least two levels.", "The ticked levels become one.")
                draft = draft.named([level for level in levels if names[level] in merged], " + ".join(merged))
            case ["lump"]:
                fewest = typed_number(self.fewest, "The count")
                if not (rare := [level for level in levels if counts[names[level]] < fewest]):
                    raise Problem(f"No level has fewer than {fewest:g} cases.", "Give a larger count.")
                draft, levels = draft.named(rare, OTHER), sorted(levels, key=rare.__contains__)
            case ["up" | "down" as way, place] if place.isdecimal() and int(place) < len(levels):
                groups = list(counts)
                at = groups.index(names[levels[int(place)]])
                groups.insert(max(at - 1, 0) if way == "up" else at + 1, groups.pop(at))
                levels.sort(key=lambda level: groups.index(names[level]))
            case ["by", "name"]:
                levels.sort(key=lambda level: names[level].casefold())
            case ["by", "cases"]:
                levels.sort(key=lambda level: -counts[names[level]])
            case ["by", "mean"]:
                levels.sort(key=lambda level: (figures[level].mean is None, figures[level].mean))
            case ["score"]:
                draft = draft.in_order(levels)
                return replace(draft, scores=() if draft.scores else draft.first_scores)
            case ["reset"]:
                return Draft(draft.start, tuple(figures), tuple(figures))
        draft = draft.in_order(levels)
        return replace(draft, scores=draft.ranks) if ranked else draft  # Typed scores stay with their levels.


def levels_editor(view: View, column: str) -> Children:
    figures = _figures(view, column)
    if len(figures) > MAX_LEVELS_LISTED:
        return _too_many(view, column, figures)
    draft = saved = _as_it_stands(view, column, list(figures))
    with suppress(ValidationError):
        if (kept := DRAFT.validate_python(view.visit.given(_option(column)))).start == saved.start:
            draft = kept
    fewest = number_field(USUAL_FEWEST, name="fewest", **labelled("Fewest cases in a level"))
    scoring = "Keep as a category" if draft.scores else "Score as a number"
    tools = [
        _button("Merge the ticked", "merge"),
        html.Div([_button("Lump those under", "lump"), fewest, "cases"], className="lumping"),
        _button(scoring, "score", title="For an ordered scale."),
        _button("Reset", "reset", "plain", title="Back to the file's own levels."),
    ]
    count = counted(len(set(draft.names)), "level") + ("" if draft == saved else ", not applied yet")
    merged = [
        f"{short_name(name, 24)} joins {size}" for name, size in Counter(draft.names).items() if size > 1
    ]
    words = UNSCORED if {*draft.scores} == {""} else listed(merged, 2)
    advice = note([html.B(count), f". {words or 'Levels that have one name become one'}."])
    parts = [
        # Enter presses a form's first button.
        dbc.Button(type="submit", name="how", value="apply", class_name="d-none"),
        row(*tools),
        html.Div(_table(view, column, draft, figures), className="scrolling"),
        html.Div([advice, submit("Apply", "primary", name="how", value="apply")], className="foot"),
    ]
    return dbc.Form(parts, class_name="levels-editor", **sends(EditLevels, column=column), **STAYS)


def _button(label: str, how: str, color: str = "light", **more: str) -> Node:
    return submit(label, color, name="how", value=how, **more)


def _arrow(level: str, way: str, place: int) -> Node:
    moving = attributes(type="submit", name="how", value=f"{way} {place}", **labelled(f"Move {level} {way}"))
    return dense.Button(className=f"btn btn-plain bi bi-arrow-{way}", **moving, **REPEATS)


def _table(view: View, column: str, draft: Draft, figures: dict[str, LevelFigures]) -> Node:
    most, sharing = max(own.count for own in figures.values()) or 1, Counter(draft.names)
    has_means = any(own.mean is not None for own in figures.values())

    def line(at: int, level: str, name: str) -> Node:
        own, naming = figures[level], labelled(f"Name of {level}")
        box = tick(False, name="ticked[]", value=level, **labelled(f"Merge {level}"))
        bar = dense.I(style={"width": f"{max(100 * own.count / most, 1.5):.1f}%"})
        arrows = [_arrow(level, way, at) for way in ("up", "down")]
        cells = [
            dense.Td(
                [dense.Label([box, dense.Span(level)], className="check"), hidden(**{"levels[]": level})],
                className="words",
            ),
            dense.Td(f"{own.count:,}", className="number"),
            dense.Td(bar, className="bar"),
            dense.Td(number(own.mean), className="number") if has_means else None,
            html.Td(dbc.Input(value=name, name="names[]", placeholder=level, autocomplete="off", **naming)),
        ]
        if draft.scores:
            scoring = attributes(name="scores[]", inputmode="decimal", **labelled(f"Score of {level}"))
            cells.append(html.Td(dbc.Input(value=draft.scores[at], autocomplete="off", **scoring)))
        return html.Tr([*cells, dense.Td(arrows)], className="merged" if sharing[name] > 1 else "", key=level)

    def sorter(text: Node, by: str, className: str = "number") -> Node:
        sorting = attributes(name="how", value=f"by {by}", title=f"Put the levels in order of {by}")
        words = [text, dense.I(className="bi bi-arrow-down-up")]
        return dense.Th(
            dense.Button(words, type="submit", className="btn sort", **sorting),
            className=className,
            scope="col",
        )

    response = f"Mean {display_name(view.spec.response)}" if view.spec.response else ""
    headings = [
        dense.Th("In the file", scope="col"),
        sorter("Cases", "cases"),
        dense.Td(),
        sorter(fitted_name(response, short_name(response, 22)), "mean") if has_means else None,
        sorter("Name", "name", ""),
        dense.Th("Score", scope="col") if draft.scores else None,
        dense.Th("Order", scope="col"),
    ]
    lines = [line(at, *pair) for at, pair in enumerate(zip(draft.levels, draft.names, strict=True))]
    parts = [dense.Thead(dense.Tr(headings)), html.Tbody(lines)]
    return html.Table(parts, className="numbers", **labelled(f"Levels of {column}"))


def _too_many(view: View, column: str, figures: dict[str, LevelFigures]) -> Children:
    counts = sorted((own.count for own in figures.values()), reverse=True)
    name, buttons = Name(column), []
    for fewest in dict.fromkeys(counts[place] + 1 for place in (10, 20, 50, 100)):
        if (kept := sum(count >= fewest for count in counts)) and view.spec.response:
            lumping = sends(ChangeForm(str(call("lump", name, float(fewest))), str(name)))
            buttons.append(dbc.Button(f"Keep the commonest {kept}", color="light", **lumping))
    words = f"Its {len(figures):,} levels are too many to list." + (
        f" The rarer can become “{OTHER}”." if buttons else ""
    )
    return [html.P(words), row(*buttons)]
