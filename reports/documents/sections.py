"""What each kind of section says."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from analysis.comparing.folds import USUAL_FOLDS, cross_validate, work_of
from analysis.dataset import Dataset
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result
from figures.figure import Figure
from problems import Problem, explained
from reports.documents.brief_tables import brief_coefficients, brief_tests
from reports.documents.checks import checks_blocks
from reports.documents.composition import Section
from reports.documents.document import Block, Paragraph, Title
from reports.documents.model_section import adjusted_means_blocks, estimates_blocks, model_section
from reports.documents.pictures import picture_rows, suitable_height
from reports.documents.summary import first_score, summary_blocks
from reports.glm_tables import deviance_table, margins_table
from reports.inference_tables import anova_table
from reports.journal.lineup import lineup_of
from reports.journal.plot import coefficients_figure
from reports.journal.table import journal_table
from reports.sentences import sentences_table
from reports.table import Table
from reports.validation import folds_table, scoring_table
from workspace.history.models_tried import follows_search
from workspace.history.scores import Scoring
from workspace.history.step import Step
from workspace.jobs.turns import Waiting

MAX_FOLDS_WORK = 10.0  # In seconds, roughly. Past that a report has no cross-validation.
Shown = Table | Figure | Paragraph  # A part of a card.


@dataclass(frozen=True)
class Sources:
    """What sections are drawn from, in a worker or in the preview."""

    dataset: Dataset
    steps: Sequence[Step]
    fit_at: Callable[[int], Result]
    card_of: Callable[[Section], Sequence[Shown]]
    scorings: Sequence[Scoring] = ()
    held_out: int = 0  # How many cases.


def own_words(section: Section) -> list[Block]:
    """A section of text that has none yet is not printed."""
    paragraphs = [Paragraph(text.strip()) for text in section.text.split("\n\n") if text.strip()]
    headed = section.heading and (paragraphs or section.kind != "text")
    return [*([Title(section.heading)] if headed else []), *paragraphs]


def section_blocks(section: Section, sources: Sources, names_step: bool) -> list[Block]:
    """What follows the author's words. With `names_step`, it first says which model it is about."""
    blocks: list[Block] = []
    try:
        contents = list(_contents(section, sources))
        if names_step and section.kind != "text" and sources.steps[section.step - 1].n:
            blocks.append(
                Paragraph(f"Step {section.step}: {sources.fit_at(section.step).spec.short_formula}", "note")
            )
    except Waiting:
        raise
    except Exception as error:  # One section's failure spares the rest.
        problem = explained(error, f"The section {section.kind}")
        contents = [Paragraph(f"This section cannot be drawn. {problem.problem}")]
    tables = [own for own in contents if isinstance(own, Table)]
    # A lone table needs no caption where the heading says the same.
    if len(tables) == 1 and tables[0].title == section.heading:
        contents = [replace(own, title="") if isinstance(own, Table) else own for own in contents]
    return blocks + contents


def _contents(section: Section, sources: Sources) -> Iterable[Block]:
    if section.kind == "text":
        return []
    if section.kind == "reading":
        return [reading_paragraph(sources.dataset, bool(sources.held_out))]
    if section.card:
        return [block for shown in sources.card_of(section) for block in _card_part(shown)]
    if design := section.table:
        lineup = lineup_of(design, sources.fit_at)
        if section.kind == "table plot":
            return _card_part(coefficients_figure(design, lineup))
        searched = any(follows_search(sources.steps, own) for own in design.steps)
        return [journal_table(design, lineup, searched, steps=len(design.steps) > 1)]
    fit = sources.fit_at(section.step)
    if section.kind == "summary":
        return summary_of(section.step, sources)
    if section.kind == "validation":
        tables = validation_tables({"This model": fit}, sources.scorings)
        return tables or [Paragraph("The model is too large or too small to cross-validate here.")]
    if section.kind not in OF_A_MODEL:
        raise Problem("It has no contents.", "Remove it.")
    return list(OF_A_MODEL[section.kind](fit)) or [Paragraph("The model has none.")]


def summary_of(step: int, sources: Sources) -> Iterator[Block]:
    return summary_blocks(sources.fit_at(step), sources.held_out, first_score(sources.scorings, step))


def _card_part(shown: Shown) -> Iterable[Block]:
    return picture_rows(1, suitable_height(shown), [lambda: shown]) if isinstance(shown, Figure) else [shown]


def reading_paragraph(dataset: Dataset, held_out: bool) -> Paragraph:
    if held_out:  # What the reader noted may quote a held-out case.
        return Paragraph("The notes on reading the file are left out while cases are held out.")
    return Paragraph("\n".join(dataset.notes) or "Nothing was skipped or changed in reading it.")


def validation_tables(fits: dict[str, Result], scorings: Sequence[Scoring]) -> list[Block]:
    tables: list[Block] = list(map(scoring_table, scorings))
    if fits and work_of(list(fits.values()), USUAL_FOLDS) <= MAX_FOLDS_WORK:
        with suppress(Problem):  # Models of different responses, say, or of too few cases to split.
            tables.insert(0, folds_table(cross_validate(list(fits.values())), list(fits)))
    return tables


def _coefficients(fit: Result) -> Iterator[Block]:
    yield Paragraph(fit.spec.short_formula, "formula")
    yield brief_coefficients(fit)
    if fit.spec.terms and fit.family.offers(margins_table):
        yield margins_table(fit)


def _estimates(fit: Result) -> Iterator[Block]:
    yield Paragraph(fit.spec.short_formula, "formula")
    yield from estimates_blocks(fit)
    yield deviance_table(fit) if fit.supports(Feature.DEVIANCE) else anova_table(fit)


OF_A_MODEL: dict[str, Callable[[Result], Iterable[Block]]] = {
    "coefficients": _coefficients,
    "estimates": _estimates,
    "words": lambda fit: [sentences_table(fit)],
    "tests": lambda fit: [brief_tests(fit)] if fit.spec.terms else [],
    "conditions": checks_blocks,
    "means": adjusted_means_blocks,
    "details": lambda fit: [Paragraph(fit.spec.short_formula, "formula"), *model_section(fit)],
}
