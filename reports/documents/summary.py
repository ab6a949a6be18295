"""A report's first page: what was modelled, how well it predicts, and the main effects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from analysis.building.circularity import circular_notes
from analysis.building.reexpression import reexpression_of
from analysis.grammar.expression import abbreviated, display_name
from analysis.lags import is_ordered
from analysis.pipeline.features import Feature
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.outcome import event_text
from analysis.pipeline.result import Result
from analysis.prediction.main_effects import MainEffect, effect_test, held_values, main_effects
from analysis.prediction.misses import misses_of
from analysis.prediction.new_cases import Input
from analysis.prediction.profiles import drawn_inputs, predictor_inputs
from analysis.wording.formats import DASH, fixed, number, p_value, percent, short_number, signed
from analysis.wording.phrases import cases_text, counted, listed
from figures.main_effect import CURRENCIES, main_effect_figures
from problems import Problem
from reports.documents.checks import doubts_of, is_dependent
from reports.documents.disclosures import DISCLOSURES
from reports.documents.document import Block, Paragraph
from reports.documents.pictures import level_rows
from reports.table import Cell, Heading, Table
from workspace.history.scores import Scoring

MAX_EFFECTS, MAX_NAMED = 6, 10
CAUSES = "These are associations in these cases; they do not say what changing a predictor would cause."


def summary_blocks(fit: Result, held_out: int = 0, scored: Scoring | None = None) -> Iterator[Block]:
    """`held_out` counts the cases that no model sees, and `scored` has this model's score alone."""
    held = f" It has not seen the {counted(held_out, 'held-out case')}." if held_out else ""
    yield Paragraph(_modelled(fit, held), lead="What was modelled.")
    if circular := circular_notes(fit.spec):
        yield Paragraph(" ".join(circular))
    accuracy = fit.model.why_untestable or _accuracy(fit) + (_on_hold_out(fit, scored) if scored else "")
    yield Paragraph(accuracy, lead="How well it predicts.")
    if doubts := doubts_of(fit):
        yield Paragraph(_caution(fit, len(doubts)), lead="How far to trust it.")
    if effects := main_effects(fit)[:MAX_EFFECTS]:
        yield _effects_table(fit, effects)
        figures = main_effect_figures(fit, [effect.along for effect in effects])
        across, height = (3, 1.8) if len(effects) in (3, 5, 6) else (2, 1.8 if effects[2:] else 2.1)
        yield from level_rows(across, height, figures)
        yield Paragraph(_held(fit, effects), "note")


def first_score(scorings: Sequence[Scoring], step: int) -> Scoring | None:
    """A step's first score on the latest hold-out that it was scored on."""
    found = [own for own in scorings if step in own.steps]
    if not found:
        return None
    first = next(own for own in found if (own.split, own.held) == (found[-1].split, found[-1].held))
    score = first.scores.scores[first.steps.index(step)]
    return replace(first, steps=(step,), scores=replace(first.scores, scores=[score]))


def _on_hold_out(fit: Result, scoring: Scoring) -> str:
    scores, (score,) = scoring.scores, scoring.scores.scores
    if score.rmse is None:
        return ""
    if score.auc is None:
        figure = (
            f"root mean square error in {scores.response} was {_amount(fit, scores.response, score.rmse)}"
        )
    else:
        figure = f"AUC was {fixed(score.auc)}"
    text = f" Scored on {counted(scores.shared, 'held-out case')}, its {figure}"
    text += ", one step ahead" if scores.one_step else ""
    seen = scoring.fitted_before or scoring.scored_before
    return text + (", which may be too kind, since they had been used before." if seen else ".")


def _caution(fit: Result, doubts: int) -> str:
    text = f"The checks leave {counted(doubts, 'doubt')}, listed under “{DISCLOSURES}”."
    if is_dependent(fit):
        return f"{text} The errors are not independent, so the p-values and intervals here may mislead."
    return text


def _modelled(fit: Result, held: str) -> str:
    spec, total, way = fit.spec, len(fit.dataset), reexpression_of(fit)
    assert spec.response
    subject = way.column if way else display_name(spec.response)
    if fit.sample.yes_or_no:
        subject = f"the probability that {event_text(fit.sample.outcome)}"
    names = [own.name for own in drawn_inputs(fit)]
    cases = f"{fit.model.n:,} of the {total:,} cases" if fit.sample.losses else cases_text(total)
    cases = cases if fit.sample.losses or held else f"all {cases}"
    text = f"The model predicts {subject} from {listed(names, MAX_NAMED) or 'no other variable'}. "
    text += f"It was fitted to {cases} by {fit.family.method}"
    text += f", as a model of {display_name(spec.response)}" if way and way.links else ""
    text += f", with the offset {listed(list(map(display_name, spec.offsets)))}" if spec.offsets else ""
    text += f", weighted by {display_name(spec.weights)}" if spec.weights else ""
    text += f", keeping those where {abbreviated(spec.filter)}." if spec.filter else "."
    errors = f" Standard errors are {spec.covariance.description(fit)}." if spec.covariance.robust else ""
    return text + held + ("" if fit.model.why_untestable else errors)


def _amount(fit: Result, scale: str, value: float, digits: int = 3) -> str:
    """Rounded as one would say it, with the unit that the response has been given."""
    if fit.sample.yes_or_no or fit.supports(Feature.PROBABILITIES):
        zeros = int(np.clip(-np.floor(np.log10(100 * value)), 0, 4)) if value > 0 else 0  # Of a rare event.
        return percent(value, digits - 2 + zeros)
    column = fit.dataset.columns.get(scale)
    unit, text = column.unit if column else "", number(float(f"{value:.{digits}g}"), digits)
    if unit in CURRENCIES:
        return f"−{unit}{text[1:]}" if value < 0 else unit + text
    return f"{text}\N{NO-BREAK SPACE}{unit}" if unit else text


def _share(fit: Result) -> str:
    """Flags are given no credit for the cases that they fit exactly."""
    among = ""
    if len(fit.sample.flagged):
        rest = fit.sample.used.copy()
        rest[fit.sample.flagged] = False
        try:
            fit, among = fit_model(fit.dataset, fit.spec, rest), ", among the cases that are not flagged"
        except Problem:
            among = ", with the help of its flags"
    if fit.supports(Feature.DEVIANCE):
        return f"The model accounts for {percent(fit.model.d_squared, 0)} of the deviance{among}."
    about = f"the variation in {fit.scale}" + ("" if fit.spec.intercept else " about 0")
    about += " less the offset" if fit.spec.offsets else ""
    return f"The model accounts for {percent(fit.model.r_squared, 0)} of {about}{among}."


def _accuracy(fit: Result) -> str:
    model, rows, share = fit.model, fit.core, _share(fit)
    if fit.sample.yes_or_no:
        events, fitted = fit.sample.response[rows] == 1, fit.per_case.fitted[rows]
        if events.all() or not events.any():
            return share
        given, others = (_amount(fit, "", float(fitted[own].mean()), 2) for own in (events, ~events))
        return (
            f"On average it gives a probability of {given} to the "
            f"{cases_text(int(events.sum()))} where {event_text(fit.sample.outcome)}, and of "
            f"{others} to the other {np.count_nonzero(~events):,}. {share}"
        )
    if not (misses := misses_of(fit)):
        return share
    amount = partial(_amount, fit, misses.scale)
    relative = ""
    if misses.median_share and (way := reexpression_of(fit)) and not way.linear:
        relative = f", or {percent(misses.median_share)}"
    how = (
        "Each case is predicted from the others"
        if misses.left_out
        else "These are the misses of the fit itself"
    )
    if misses.cases < model.n:
        how += f", leaving aside {counted(model.n - misses.cases, 'flagged or unique case')}"
    if fit.spec.covariance.correlated or is_dependent(fit) or is_ordered(fit.spec):
        how += "; for a new period or group, expect larger errors"
    return (
        f"The typical error in {misses.scale} is {amount(misses.median)}{relative}: half of the predictions "
        f"miss by less, and nine in ten by less than {amount(misses.ninetieth)}. The root mean square error "
        f"is {amount(misses.root_mean_square)}. {how}. {share}"
    )


def _value(along: Input, value: float) -> str:
    if along.choices or along.column.kind == "date":
        return along.text(value)
    unit, text = along.column.unit, short_number(float(f"{value:.4g}") if value % 1 else value)
    return unit + text if unit in CURRENCIES and value >= 0 else f"{text}\N{NO-BREAK SPACE}{unit}".strip()


def _sentence(fit: Result, effect: MainEffect) -> str:
    along, (before, after) = effect.along, effect.predicted.fit.tolist()
    first, second = (_value(along, end) for end in effect.ends)
    # With enough digits to show the difference.
    digits = (
        min(3 + max(int(np.log10(abs(before) / abs(after - before) / 4 or 1)), 0), 8)
        if after != before
        else 3
    )
    low, high = (_amount(fit, effect.predicted.scale, own, digits) for own in (before, after))
    way = reexpression_of(fit)
    proportional = (fit.family.link == "log" or (way and not way.linear)) and min(before, after) > 0
    change = f" ({signed(percent(after / before - 1, 0 if digits == 3 else 1))})" if proportional else ""
    if len(along.choices) > 2:
        text = f"The prediction is lowest for {first}, at {low}, and highest for {second}, at {high}{change}."
    else:
        moves = "rises" if after > before else "falls" if after < before else "stays"
        text = f"From {first} to {second}, the prediction {moves} from {low} to {high}{change}."
    text += " The curve turns, so see its picture." if effect.turns else ""
    text += f" This depends on {listed(effect.partners, 3)}." if effect.partners else ""
    return text + (" †" if effect.predicted.extrapolated.any() else "")


def _effects_table(fit: Result, effects: list[MainEffect]) -> Table:
    def evidence(effect: MainEffect) -> Cell:
        test = effect_test(fit, effect)
        if test is None:
            return Cell(DASH, "The model's standard errors cannot test it.")
        return Cell(p_value(test.p))

    headings = [
        Heading("Predictor", numeric=False),
        Heading(f"Predicted {effects[0].predicted.scale}", numeric=False),
    ]
    rows = [
        [Cell(own.along.name, tone="strong"), Cell(_sentence(fit, own)), evidence(own)] for own in effects
    ]
    total = len(main_effects(fit))
    title = f"The {len(effects)} largest of {total:,} effects" if total > len(effects) else "Main effects"
    return Table(title, [*headings, Heading("p")], rows, [" ".join(_table_notes(effects))])


def _table_notes(effects: list[MainEffect]) -> Iterator[str]:
    if len(effects) > 1:
        yield "They are in order of how much they move the predictions across all the cases."
    if any(not own.along.choices for own in effects):
        yield "A number is compared at its quartiles, or further out where those are equal."
    yield "A p above 0.05 means that chance alone could well give such an effect."
    if any(own.predicted.extrapolated.any() for own in effects):
        yield "† No case is quite like this, so it is an extrapolation."


def _held(fit: Result, effects: list[MainEffect]) -> str:
    inputs, centre = predictor_inputs(fit), "median" if effects[0].predicted.median else "mean"
    sentences = []
    if len(inputs) > 1:
        held = [f"{own.name} = {_value(own, held_values(fit)[own.name])}" for own in inputs]
        sentences.append(
            f"One predictor varies at a time, with the others held at {listed(held, MAX_NAMED)}."
        )
    if any(np.isfinite(own.predicted.ci_low).any() for own in effects):
        sentences.append(f"Shading is the {fit.spec.level} confidence interval for the {centre}.")
    varied = {own.along.name for own in main_effects(fit)}
    if rest := [own.name for own in drawn_inputs(fit) if own.name not in varied]:
        sentences.append(f"Allowed for, but with no effect shown: {listed(rest)}.")
    return " ".join([*sentences, CAUSES])
