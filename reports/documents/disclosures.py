"""What every report states, whatever its author chose: cases, doubts, and how many models were tried."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from analysis.dataset import Ints
from analysis.grammar.expression import display_name
from analysis.pipeline.result import Result
from analysis.pipeline.sample import losses_text
from analysis.preparation.words import preparation_list
from analysis.search.run import FOLLOWS_SEARCH
from analysis.wording.phrases import cases_text, counted, listed
from reports.documents.checks import doubts_of, measured_in_turn, other_notes, spoken
from reports.documents.document import Block, Paragraph, Title
from reports.models_tried import account_sentences
from reports.shared_notes import said_once
from workspace.history.models_tried import ModelsTried

DISCLOSURES = "Cases, doubts and models tried"
IN_TURN = "A doubt may be measured as if others had been remedied, so that no fault is counted twice."
MAX_NAMED, MAX_REASONS = 10, 6


def disclosures(fits: Mapping[int, Result], account: ModelsTried | None, searched: bool) -> Iterator[Block]:
    """Of the models at some steps. What holds for them all is said once."""
    yield Title(DISCLOSURES)
    if len(fits) > 1:
        formulas = (f"Step {step}: {fit.spec.short_formula}" for step, fit in fits.items())
        yield Paragraph("\n".join(formulas), "formula")
    topics: dict[str, Callable[[Result], list[str]]] = {
        "Cases used.": _cases,
        "Corrected, flagged and omitted.": _set_apart,
        "Preparation.": _preparation,
        "Doubts.": lambda fit: [spoken(own) for own in doubts_of(fit)] or ["The checks raise none."],
        "Also note.": lambda fit: [*([IN_TURN] if measured_in_turn(fit) else []), *other_notes(fit)],
    }
    for lead, statements in topics.items():
        said = said_once([(str(step), statements(fit)) for step, fit in fits.items()], _steps_text)
        if len(said) == 1:
            yield Paragraph(said[0], lead=lead)
        elif said:
            yield Paragraph("", lead=lead)
            yield from (Paragraph(own, "item") for own in said)
    unknown = [
        "This report was written from formulas alone, so it cannot say how many were tried before them."
    ]
    tried = account_sentences(account) if account else unknown
    yield Paragraph(" ".join([*tried, *([FOLLOWS_SEARCH] if searched else [])]), lead="Models tried.")


def _steps_text(steps: list[str]) -> str:
    return f"Step{'s' if steps[1:] else ''} {listed(steps, len(steps))}"


def _cases(fit: Result) -> list[str]:
    if not fit.sample.losses:
        return [f"All {cases_text(fit.model.n)}; none is lost."]
    kept = f" The filter keeps those where {display_name(fit.spec.filter)}." if fit.spec.filter else ""
    return [f"{fit.model.n:,} of {len(fit.dataset):,}. Left out: {losses_text(fit.sample.losses)}.{kept}"]


def _set_apart(fit: Result) -> list[str]:
    corrections = [
        f"{fit.dataset.labels(rows)[0]}, {own.column.column}: {own.change}"
        + (f" ({own.reason})" if own.reason else "")
        for own in fit.spec.corrections
        if len(rows := fit.dataset.rows_of(own.case))
    ]
    said = []
    if corrections:
        more = f"; and {len(corrections) - MAX_NAMED:,} more" if corrections[MAX_NAMED:] else ""
        said.append(
            f"{counted(len(corrections), 'value')} corrected: {'; '.join(corrections[:MAX_NAMED])}{more}."
        )
    if len(flagged := np.sort(fit.sample.flagged)):
        said.append(
            f"{cases_text(len(flagged))} flagged, so fitted apart from the rest: {_named(fit, flagged)}."
        )
    if len(omitted := fit.sample.omitted):
        said.append(f"{cases_text(len(omitted))} omitted: {_named(fit, omitted)}.")
    counts = {"corrected": len(corrections), "flagged": len(flagged), "omitted": len(omitted)}
    if none := [name for name, count in counts.items() if not count]:
        said.append(f"Nothing was {listed(none).replace(' and ', ' or ')}.")
    return said


def _named(fit: Result, rows: Ints) -> str:
    """By the reason that was given."""
    cases = fit.dataset.cases[rows]
    groups = {own.text: rows[np.isin(cases, own.cases.numbers)] for own in fit.spec.reasons}
    groups["no reason given"] = np.setdiff1d(rows, np.concatenate([rows[:0], *groups.values()]))
    texts = [
        f"{listed(fit.dataset.labels(own[:MAX_NAMED]), MAX_NAMED, len(own))} ({reason})"
        for reason, own in groups.items()
        if len(own)
    ]
    return "; ".join([*texts[:MAX_REASONS], *(["and others"] if texts[MAX_REASONS:] else [])])


def _preparation(fit: Result) -> list[str]:
    """A unit changes no value, so it goes unsaid."""
    renamings = tuple(replace(own, unit="") for own in fit.spec.namings if own.name != own.original)
    done = preparation_list(replace(fit.spec, corrections=(), namings=renamings), fit.dataset)
    return [f"{column}: {text}" for column, text in done]
