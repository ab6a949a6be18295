"""A search as a job runs it and stores it."""

from dataclasses import dataclass, replace
from typing import Any

from analysis.dataset import Dataset
from analysis.model.as_json import to_json
from analysis.model.spec import ModelSpec, Term
from analysis.search.candidates import make_pool
from analysis.search.hierarchy import members
from analysis.search.run import Findings, Progress, Rule, search
from analysis.search.shuffles import check_against_noise


@dataclass(frozen=True)
class Record:
    terms: tuple[Term, ...]  # Every candidate.
    forced: list[int]
    rule: Rule
    findings: Findings

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def shuffles(self) -> bool:
        """Whether it can be checked against noise, as a search by least squares can."""
        return self.findings.models[0].model.deviance is None

    def terms_at(self, positions: list[int]) -> tuple[Term, ...]:
        return tuple(self.terms[position] for position in positions)


def search_job(
    dataset: Dataset,
    progress: Progress,
    spec: ModelSpec,
    forced: tuple[Term, ...],
    rule: Rule,
    seconds: float,
) -> Any:
    pool = make_pool(dataset, spec, forced)
    findings = search(pool, rule, seconds, progress)
    return to_json(Record(pool.terms, list(members(pool.forced)), rule, findings))


def noise_job(
    dataset: Dataset, progress: Progress, searched: ModelSpec, record: Record, seconds: float
) -> Any:
    pool = make_pool(dataset, replace(searched, terms=record.terms), record.terms_at(record.forced))
    return to_json(check_against_noise(pool, record.rule, seconds=seconds, progress=progress))
