"""The figures beside the picker's variables: what adding each would gain, or dropping it would cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dash import html

from analysis.model.spec import Term
from analysis.search.previews import Preview, cost_of_dropping, gains
from analysis.wording.formats import DASH
from analysis.wording.phrases import cases_text
from components.framework.actions import Action
from components.framework.cards import explained
from components.framework.controls import icon_button, sends, sets
from components.framework.frame import Element, Node
from components.framework.view import View
from reports.compare_tables import change_text

ORDER = "picker.order"
MAX_SORTED = 600
MAX_COSTED = 200  # Terms in a model.


@dataclass(frozen=True)
class Shown:
    figure: str
    sentence: str
    lost: int = 0
    tone: str = ""


def gains_shown(view: View) -> dict[str, Shown]:
    found = gains(view.fit)
    best = max((preview.change or 0 for preview in found.values()), default=0)
    return {
        name: _shown(preview, "Adding", "best" if preview.change == best > 0 else "")
        for name, preview in found.items()
    }


def cost_shown(view: View, terms: Sequence[Term]) -> Shown | None:
    if len(view.spec.terms) > MAX_COSTED:
        return None
    return _shown(cost_of_dropping(view.fit, terms), "Dropping", "cost")


def _shown(preview: Preview, verb: str, tone: str) -> Shown:
    lost = f" It would lose {cases_text(preview.lost)}" if preview.lost else ""
    if preview.change is None:
        return Shown(DASH, preview.why_undefined + (lost and f"{lost}."), preview.lost)
    change = change_text(preview.change)
    sentence = f"{verb} it would change adjusted R² by {change}"
    sentence += f", estimated from {cases_text(preview.sampled)}." if preview.sampled else "."
    sentence += lost and f"{lost}; both models are compared without them."
    return Shown(("≈" if preview.sampled else "") + change, sentence, preview.lost, tone)


def beside(shown: Shown | None, kind: str = "", tip: bool = True) -> Node:
    """It keeps its width while it waits for its figure, so that nothing shifts."""
    remark = Element("span", kind, className="kind") if kind else None
    if shown is None:
        return Element("span", remark, className="prospect")
    if shown.tone == "cost":
        remark = Element("span", "if dropped", className="kind")
    if shown.lost:
        remark = Element("span", f"loses {shown.lost:,}", className="kind loses")
    figure = Element("span", shown.figure, className=f"gain {shown.tone}")
    return Element(
        "span", [figure, remark], className="prospect", **{"data-tip": shown.sentence if tip else None}
    )


def previews_heading(view: View) -> Node:
    if not view.spec.family.offers(gains):
        return None
    meaning = "What ticking a variable would do to adjusted R²; for a ticked one, what unticking it would do."
    return html.Div(
        [
            explained("Change in adj. R² if added", meaning),
            icon_button("list-ul", "Back to the file's order", sets({ORDER: None}))
            if view.visit.chosen(ORDER)
            else None,
            icon_button("sort-down", "Sort by gain", sends(SortByGain())),
        ],
        className="previews-heading",
    )


@dataclass(frozen=True)
class SortByGain(Action):
    """Sorts once. A list that sorted itself after every tick would move under the pointer."""

    def run(self, view: View) -> None:
        found = {name: preview.change for name, preview in gains(view.fit).items()}
        ranked = sorted(found, key=lambda name: math.inf if found[name] is None else -(found[name] or 0))
        used = dict.fromkeys(name for term in view.spec.terms for name in term.columns)
        view.visit.set_options({ORDER: [*used, *ranked[:MAX_SORTED]]})
