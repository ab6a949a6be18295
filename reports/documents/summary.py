"""A report's first page: what was modelled, how well it predicts, and the main effects."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from analysis.building.circularity import circular_notes
from analysis.building.reexpression import reexpression_of
from analysis.grammar.expression import abbreviated, display_name
from analysis.lags import is_ordered
from analysis.pipeline.features import Feature
from analysis.pipeline.outcome import event_text
from analysis.pipeline.result import Result
from analysis.prediction.main_effects import MainEffect, effect_test, held_values, main_effects
from analysis.prediction.misses import misses_of
from analysis.prediction.new_cases import Input
from analysis.prediction.profiles import drawn_inputs, predictor_inputs
from analysis.wording.formats import DASH, number, p_value, percent, short_number, signed
from analysis.wording.phrases import cases_text, listed
from figures.main_effect import main_effect_figures
from reports.documents.checks import doubts_of, is_dependent
from reports.documents.disclosures import DISCLOSURES
from reports.documents.document import Block, Paragraph
from reports.documents.pictures import picture_rows
from reports.table import Cell, Heading, Table

MAX_EFFECTS, MAX_NAMED = 6, 10
CURRENCIES = ("$", "£", "€", "¥", "₹")
CAUSES = "These are associations in these cases; they do not say what changing a predictor would cause."


def summary_blocks(fit: Result) -> Iterator[Block]:
    yield Paragraph(_modelled(fit), lead="What was modelled.")
    if circular := circular_notes(fit.spec):
        yield Paragraph(" ".join(circular))
    yield Paragraph(fit.model.why_untestable or _accuracy(fit), lead="How well it predicts.")
    if doubts_of(fit):
        yield Paragraph(f"The checks leave some doubts, which are listed under “{DISCLOSURES}”.")
    if effects := main_effects(fit)[:MAX_EFFECTS]:
        yield _effects_table(fit, effects)
        figures = main_effect_figures(fit, [effect.along for effect in effects])
        across, height = (3, 1.75) if len(effects) in (3, 5, 6) else (2, 1.75 if effects[2:] else 2.1)
        yield from picture_rows(
            across, height, [partial(figures.__getitem__, at) for at in range(len(figures))], False
        )
        yield Paragraph(_held(fit, effects), "note")


def _modelled(fit: Result) -> str:
    spec, total, way = fit.spec, len(fit.dataset), reexpression_of(fit)
    assert spec.response
    subject = way.column if way else display_name(spec.response)
    if fit.sample.yes_or_no:
        subject = f"the probability that {event_text(fit.sample.outcome)}"
    names = [own.name for own in drawn_inputs(fit)]
    cases = f"{fit.model.n:,} of the {total:,} cases" if fit.sample.losses else f"all {cases_text(total)}"
    text = f"The model predicts {subject} from {listed(names, MAX_NAMED) or 'no other variable'}. "
    text += f"It was fitted to {cases} by {fit.family.method}"
    text += f", as a model of {display_name(spec.response)}" if way and way.links else ""
    text += f", with the offset {listed(list(map(display_name, spec.offsets)))}" if spec.offsets else ""
    text += f", weighted by {display_name(spec.weights)}" if spec.weights else ""
    return text + (f", keeping those where {abbreviated(spec.filter)}." if spec.filter else ".")


def _amount(fit: Result, scale: str, value: float, digits: int = 3) -> str:
    """Rounded as one would say it, with the unit that the response has been given."""
    if fit.sample.yes_or_no or fit.supports(Feature.PROBABILITIES):
        return percent(value, digits - 2)
    column = fit.dataset.columns.get(scale)
    unit, text = column.unit if column else "", number(float(f"{value:.{digits}g}"), digits)
    if unit in CURRENCIES:
        return f"−{unit}{text[1:]}" if value < 0 else unit + text
    return f"{text}\N{NO-BREAK SPACE}{unit}" if unit else text


def _accuracy(fit: Result) -> str:
    model, rows = fit.model, fit.core
    if fit.supports(Feature.DEVIANCE):
        share = f"The model accounts for {percent(model.d_squared, 0)} of the deviance."
    else:
        about = (
            f"the variation in {fit.scale}" if fit.spec.intercept else f"the variation in {fit.scale} about 0"
        )
        share = f"The model accounts for {percent(model.r_squared, 0)} of {about}"
        share += " less the offset." if fit.spec.offsets else "."
    if fit.sample.yes_or_no:
        events, fitted = fit.sample.response[rows] == 1, fit.per_case.fitted[rows]
        if events.all() or not events.any():
            return share
        return (
            f"On average it gives a probability of {percent(float(fitted[events].mean()), 0)} to the "
            f"{cases_text(int(events.sum()))} where {event_text(fit.sample.outcome)}, and of "
            f"{percent(float(fitted[~events].mean()), 0)} to the other {np.count_nonzero(~events):,}. {share}"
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
        how += f", without {cases_text(model.n - misses.cases)} that it flags or cannot predict so"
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
        text = f"The prediction runs from {low} for {first} to {high} for {second}{change}."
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
    return Table(
        title + (", largest first" if total == len(effects) > 1 else ""), [*headings, Heading("p")], rows
    )


def _held(fit: Result, effects: list[MainEffect]) -> str:
    inputs, centre = predictor_inputs(fit), "median" if effects[0].predicted.median else "mean"
    sentences = []
    if len(inputs) > 1:
        held = [f"{own.name} = {_value(own, held_values(fit)[own.name])}" for own in inputs]
        sentences.append(
            f"One predictor varies at a time, with the others held at {listed(held, MAX_NAMED)}."
        )
    if any(not own.along.choices for own in effects):
        sentences.append("A number is compared at its quartiles, or at its extremes where those are equal.")
    if any(len(own.along.choices) > 2 for own in effects):
        sentences.append("A category is compared at the levels with the lowest and highest prediction.")
    sentences.append(f"Shading is the {fit.spec.level} confidence interval for the {centre}.")
    sentences.append("A p above 0.05 means that chance alone could well give such an effect.")
    if any(own.predicted.extrapolated.any() for own in effects):
        sentences.append("† No case is quite like this, so it is an extrapolation.")
    varied = {own.along.name for own in main_effects(fit)}
    if rest := [own.name for own in drawn_inputs(fit) if own.name not in varied]:
        sentences.append(f"Allowed for, but with no effect shown: {listed(rest)}.")
    return " ".join([*sentences, CAUSES])
