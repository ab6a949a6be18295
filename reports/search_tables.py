"""The tables of a search. `names` holds the name of each candidate term."""

from collections.abc import Sequence

from analysis.pipeline.records import SATURATED
from analysis.search.run import Findings, Found, Rule
from analysis.search.shuffles import NoiseCheck
from analysis.search.stepwise import Move
from analysis.wording.formats import fixed, number, p_value, percent, signed
from reports.model_tables import FIT_HEADINGS
from reports.table import Cell, Heading, Table, figure_cell

METHODS = {"subsets": "Best subsets", "forward": "Forward", "backward": "Backward", "stepwise": "Stepwise"}
NO_CP = "Cp needs the error variance of the model with every candidate, and that model fits exactly."
CP = Heading("Cp", "Mallows's Cp: near the number of coefficients, or below it, where nothing is missing.")
MOVE_P = Heading("p", "Of the term's test, with no allowance for the search: the best of many is too small.")


def rule_text(rule: Rule) -> str:
    by_p = rule.criterion == "p" and rule.method != "subsets"
    return f"{METHODS[rule.method]} by {f'p-value, alpha {rule.alpha:g}' if by_p else rule.measure.upper()}"


def move_text(move: Move, names: Sequence[str]) -> str:
    return f"{'+' if move.adds else '−'} {names[move.term]}"


def terms_text(found: Found, names: Sequence[str]) -> str:
    return " + ".join(names[term] for term in found.terms) or "No predictors"


def _headings(findings: Findings) -> list[Heading]:
    own = [*(FIT_HEADINGS[key] for key in ("r_squared", "adj_r_squared", "sigma")), CP]
    if findings.models[0].model.deviance is not None:
        own = [FIT_HEADINGS[key] for key in ("deviance", "d_squared", "adj_d_squared")]
    return [*own, FIT_HEADINGS["aic"], FIT_HEADINGS["bic"]]


def _figures(found: Found, chosen: bool) -> list[Cell]:
    model = found.model
    texts = [percent(model.r_squared), percent(model.adj_r_squared), number(model.sigma), fixed(found.cp, 1)]
    why = model.why_untestable or NO_CP
    if model.deviance is not None:
        texts, why = [number(model.deviance, 5), percent(model.d_squared), percent(model.adjusted)], SATURATED
    texts += [fixed(model.aic, 1), fixed(model.bic, 1)]
    return [figure_cell(text, why, "strong" if chosen else "") for text in texts]


def subsets_table(findings: Findings, rule: Rule, names: Sequence[str]) -> Table:
    rows = []
    for index, found in enumerate(findings.models):
        terms, chosen = terms_text(found, names), index == findings.chosen
        last = Cell(f"★ {terms}", terms, "strong") if chosen else Cell(terms, terms)
        rows.append([Cell(str(len(found.terms))), *_figures(found, chosen), last])
    headings = [
        Heading("Size", "The number of terms."),
        *_headings(findings),
        Heading("Terms", numeric=False),
    ]
    return Table("Best subsets", headings, rows, [f"★ The lowest {rule.measure.upper()} of those listed."])


def path_table(findings: Findings, names: Sequence[str]) -> Table:
    rows = []
    for index, found in enumerate(findings.models):
        move = findings.models[index - 1].moves[0] if index else None
        chosen = index == findings.chosen
        change = Cell(
            move_text(move, names) if move else "Start",
            terms_text(found, names),
            "strong" if chosen else "",
        )
        rows.append([Cell(str(index)), change, _p(move) if move else Cell(""), *_figures(found, chosen)])
    return Table(
        "Path", [Heading("Move"), Heading("Change", numeric=False), MOVE_P, *_headings(findings)], rows
    )


def _p(move: Move) -> Cell:
    return Cell(p_value(move.p), _why_untested(move))


def _why_untested(move: Move) -> str:
    if move.p is not None:
        return ""
    return "The fit is exact, so there is no test." if move.df else "Other terms already amount to this one."


def moves_table(found: Found, rule: Rule, names: Sequence[str], moved: bool) -> Table:
    """The moves that were weighed at one point of a path. If the search moved, it took the first."""
    chi_squared = not found.model.errors_need_residuals
    rows = [
        [
            Cell(move_text(move, names), tone="strong" if moved and not index else ""),
            Cell(str(move.df)),
            Cell(number(move.df * move.f if chi_squared and move.f else move.f), _why_untested(move)),
            _p(move),
            Cell(signed(fixed(move.change)), _why_untested(move) if move.change is None else ""),
        ]
        for index, move in enumerate(found.moves)
    ]
    measure = rule.measure.upper()
    headings = [
        Heading("Move", numeric=False),
        Heading("df", "The coefficients that it adds or removes."),
        Heading("χ²" if chi_squared else "F", "Tests the term, after allowing for the others in the model."),
        MOVE_P,
        Heading(f"Δ{measure}", f"The change in {measure}. Below 0 is an improvement."),
    ]
    return Table("Moves on offer", headings, rows)


def noise_sentences(check: NoiseCheck) -> list[str]:
    count, ordered = len(check.shuffled), sorted(check.shuffled)
    verdict = (
        "Noise alone would seldom do this well, though some of the chosen terms may still be noise."
        if check.p <= 0.05
        else "Noise alone could well have done this."
    )
    return [
        verdict,
        f"The search reached an adjusted R² of {percent(check.real)}. On {count} shuffled responses it "
        f"typically reached {percent(ordered[count // 2])}, and did as well in "
        f"{check.as_good or 'none'} (p = {fixed(check.p, 3)}; seed {check.seed}).",
    ]
