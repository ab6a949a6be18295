"""A search as a job runs it and stores it."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from analysis.dataset import Dataset
from analysis.model.spec import ModelSpec, Term
from analysis.model.spec_json import spec_from_json, spec_to_json
from analysis.search.candidates import make_pool
from analysis.search.hierarchy import members
from analysis.search.run import Findings, Progress, Rule, search
from analysis.search.shuffles import check_against_noise


@dataclass(frozen=True)
class Record:
    stored_spec: dict[str, Any]  # With every candidate.
    forced: list[int]
    rule: Rule
    findings: Findings

    @cached_property
    def spec(self) -> ModelSpec:
        return spec_from_json(self.stored_spec)

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.spec.terms]

    def spec_with(self, terms: list[int]) -> ModelSpec:
        return replace(self.spec, terms=tuple(self.spec.terms[term] for term in terms))


def search_job(
    dataset: Dataset,
    progress: Progress,
    spec: ModelSpec,
    forced: tuple[Term, ...],
    rule: Rule,
    seconds: float,
) -> dict[str, Any]:
    pool = make_pool(dataset, spec, forced)
    findings = search(pool, rule, seconds, progress)
    return asdict(Record(spec_to_json(pool.full.spec), list(members(pool.forced)), rule, findings))


def noise_job(dataset: Dataset, progress: Progress, record: Record, seconds: float) -> dict[str, Any]:
    pool = make_pool(dataset, record.spec, record.spec_with(record.forced).terms)
    return asdict(check_against_noise(pool, record.rule, seconds=seconds, progress=progress))
