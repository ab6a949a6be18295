"""Above the tabs: the formula, the filter, the model's headline figures and the cases it loses."""

from dash import html

from analysis.model.edits import SetFilter, SetFormula
from analysis.pipeline.sample import Loss, losses_text
from analysis.wording.phrases import cases_text
from components.cases.selection import SelectLoss
from components.framework.cards import explained, note
from components.framework.controls import button, field, form, icon, labelled, opens, sends
from components.framework.frame import Dialog, Node, Panel
from components.framework.view import View

MAX_LISTED = 200


def model_bar(view: View, beside_formula: Node, beside_figures: Node) -> Node:
    spec, locked = view.spec, not view.workspace.can_edit
    formula = field(
        spec.formula,
        labelled("Formula"),
        name="formula",
        placeholder="Choose a response, or type a formula: y ~ a + b",
        readOnly=locked,
    )
    condition = field(
        spec.filter or "",
        labelled("Filter"),
        name="condition",
        placeholder="No filter" if locked else "Keep cases where…",
        title='A condition such as x < 100 and g == "a". Press Enter to apply it.',
        readOnly=locked,
    )
    typed = [
        form(formula, sends(SetFormula), className="formula"),
        form(
            [icon("funnel"), condition],
            sends(SetFilter),
            className="filter applied" if spec.filter else "filter",
        ),
        beside_formula,
    ]
    figures = [Panel(headline_figures, view, depends=view.model_key), beside_figures]
    return html.Div(
        [html.Div(typed, className="typed"), html.Div(figures, className="headline")], className="model"
    )


def headline_figures(view: View) -> Node:
    if view.spec.response is None:
        return html.Span(f"{cases_text(len(view.dataset))}, {len(view.dataset.columns):,} columns")
    fit, total = view.fit, len(view.dataset)
    count = [html.B(f"{fit.model.n:,}"), f" of {total:,} cases" if fit.sample.losses else " cases"]
    if fit.sample.losses:
        lost = html.Span(f"({losses_text(fit.sample.losses)})", className="lost")
        count = [button([html.Span(count), lost, icon("chevron-down")], opens("lost cases"), look="plain")]
    return [
        html.Span(count, className="count"),
        *(html.Span([explained(s.name, s.explanation), " ", html.B(s.value)]) for s in fit.headline),
    ]


def lost_cases_dialog(view: View) -> Node:
    losses = view.fit.sample.losses
    counted = note("A case is counted once, under the first cause that applies.")
    return Dialog("Cases not in this fit", [*(_loss(view, loss) for loss in losses), counted], wide=True)


def _loss(view: View, loss: Loss) -> Node:
    rows = loss.rows[:MAX_LISTED]
    reasons = view.spec.reasons_for(view.dataset.cases[rows])
    names = [
        label + (f" ({reasons[case]})" if case in reasons else "")
        for label, case in zip(view.dataset.labels(rows), view.dataset.cases[rows].tolist(), strict=True)
    ]
    if len(loss.rows) > len(rows):
        names.append(f"and {len(loss.rows) - len(rows):,} more")
    show = sends(SelectLoss(loss.cause), {"cases.open": True, "cases.only": True, "cases.page": None})
    title = [html.H3(f"{cases_text(len(loss.rows))} {loss.cause}"), button("Show in the case table", show)]
    return html.Section([html.Header(title), html.P(", ".join(names))], className="loss")
