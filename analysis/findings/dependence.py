"""Errors that go together: within a repeated identifier, or from one time to the next."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from analysis.building.circularity import outcome_columns
from analysis.building.shapes import AddLag
from analysis.building.standard_errors import SetErrors
from analysis.dataset import Column, Dataset, Floats, Ints, two_valued
from analysis.diagnostics.residuals import judged_rows
from analysis.findings.finding import Finding, Remedy
from analysis.findings.study import Study, lag_correlation
from analysis.findings.trial import Trial
from analysis.grammar.expression import Expression, Name, call, columns_in, display_name
from analysis.grammar.variables import evaluate
from analysis.lags import has_lagged_response
from analysis.model.edits import AddTerms, Edit
from analysis.model.spec import ModelSpec
from analysis.pipeline.covariance import Clustered, NeweyWest
from analysis.pipeline.features import Feature
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result, per_fit
from analysis.preparation.edits import SetOrder
from analysis.timeline import timeline_of
from analysis.wording.formats import fixed
from analysis.wording.phrases import p_phrase
from problems import Problem

LEVEL = 0.005
MAX_CASES, MAX_COLUMNS = 20_000, 100  # The first so many are looked at.
MIN_CORRELATION = 0.2  # From one time to the next. Standard errors are then up to a fifth too small.
MIN_WITHIN, MIN_DESIGN_EFFECT = 0.05, 1.25
MIN_CLUSTERS, MIN_NAMED_GROUPS = 20, 8
MAX_LOST = 0.05  # The share of the cases that adding a column may cost.
GROUPING = ("number", "category")
REFITTED_UP_TO = 2_000_000  # Cells of the design.
TIME_NAME = re.compile(r"(?i)(.*[\W_])?(t|time|year|yr|quarter|month|week|day|date|period|hour)s?")
IDENTIFIER = re.compile(
    r"(?i)(.*[\W_])?(id|nr|no|code|key|subject|person|patient|firm|school|site|cluster|group|unit)"
    r"|.*(?-i:Id|ID)"
)


@dataclass(frozen=True)
class UseNeweyWest(Edit):
    """With the order that the errors follow."""

    time: str = ""
    lags: str = ""

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        spec = SetOrder(self.time).apply(spec, dataset) if self.time else spec
        return SetErrors(NeweyWest.key, lags=self.lags).apply(spec, dataset)


@dataclass(frozen=True)
class Grouping:
    column: str
    count: int
    correlation: float  # Between two residuals of one group.
    p: float


def _residuals(fit: Result, rows: Ints) -> Floats:
    """Capped, so that two outliers side by side make no wave."""
    residuals: Floats = np.nan_to_num(fit.per_case.standardized[rows])
    limit = 5 * np.median(np.abs(residuals)) if len(rows) else 0.0
    return residuals.clip(-limit, limit) if limit else residuals


def _others(fit: Result) -> list[Column]:
    """The columns that are not the response's, and that every case in the fit has."""
    own, columns = outcome_columns(fit.spec), list(fit.dataset.columns.values())[:MAX_COLUMNS]
    return [
        c
        for c in columns
        if c.name not in own and (c.missing is None or not c.missing[fit.sample.rows].any())
    ]


@per_fit
def time_of(fit: Result) -> Column | None:
    """The model's own time, or else a column that could be one."""
    dataset = fit.dataset
    if dataset.time or dataset.panel:
        return dataset.columns[dataset.time] if dataset.time else None
    named = [own for own in _others(fit) if own.kind == "number" and TIME_NAME.fullmatch(own.name)]
    for column in (*(own for own in _others(fit) if own.kind == "date"), *named):
        values = np.sort(column.values) if len(dataset) <= MAX_CASES else column.values
        steps = np.diff(values)
        if len(steps) and ((steps > 0).all() or (steps < 0).all()):
            try:
                timeline_of(replace(dataset, time=column.name))
            except Problem:
                continue
            return column
    return None


def seasons_of(study: Study) -> list[Expression]:
    """Those of which the cases hold two cycles: a date's, or a column's that comes round in order."""
    fit, found = study.fit, list[Expression]()
    dates = [own for own in _others(fit) if own.kind == "date" and own.name in fit.spec.predictor_columns]
    time = time_of(fit)
    for column in [time] if time and time.kind == "date" else dates[:1]:
        days = np.unique(study.column(Name(column.name)).values)
        span, step = np.ptp(days), np.median(np.diff(days)) if len(days) > 8 else np.inf
        if span >= 630 and step < 100:
            found.append(call("month" if step < 35 else "quarter", Name(column.name)))
        if span >= 14 and step < 7:
            found.append(call("weekday", Name(column.name)))
    for column in _others(fit):
        values = column.values[:200]
        period = len(np.unique(values))
        named = time or TIME_NAME.fullmatch(column.name) or column.name.lower() == "season"
        cyclic = 4 <= period <= min(24, len(values) // 2) and (values[period:] == values[:-period]).all()
        if named and cyclic and column.name not in fit.spec.predictor_columns and column.kind in GROUPING:
            found.append(call("factor", Name(column.name)) if column.kind == "number" else Name(column.name))
    return [season for season in found if study.column(season).missing is None]


def _grouping(column: Column, rows: Ints, residuals: Floats) -> Grouping | None:
    """By a one-way analysis of variance. A number must look like an identifier: by name, runs or balance."""
    values, named = column.values[rows], bool(IDENTIFIER.fullmatch(column.name))
    if column.kind == "date" or (column.kind == "number" and (values != np.rint(values)).any()):
        return None
    codes = pd.factorize(values)[0]
    sizes = np.bincount(codes)
    count, total = len(sizes), len(rows)
    if count < (MIN_NAMED_GROUPS if named else MIN_CLUSTERS) or total - count < max(10, total // 50):
        return None
    in_runs = np.count_nonzero(np.diff(codes)) < count
    if column.kind == "number" and not (named or in_runs or sizes.min() == sizes.max()):
        return None
    centred = residuals - residuals.mean()
    between = float((np.bincount(codes, centred) ** 2 / sizes).sum())
    within = max(float(centred @ centred) - between, 1e-12)
    f = between / (count - 1) / (within / (total - count))
    size = (total - float(sizes @ sizes) / total) / (count - 1)
    correlation = (f - 1) / (f - 1 + size)
    if correlation < MIN_WITHIN or 1 + (size - 1) * correlation < MIN_DESIGN_EFFECT:
        return None
    return Grouping(column.name, count, correlation, float(special.fdtrc(count - 1, total - count, f)))


@per_fit
def grouping_in(fit: Result) -> Grouping | None:
    """The column, outside the model, within whose values the residuals are most alike."""
    rows = judged_rows(fit)[:MAX_CASES]
    residuals = _residuals(fit, rows)
    columns = [own for own in _others(fit) if own.name not in fit.spec.predictor_columns]
    found = [own for column in columns if (own := _grouping(column, rows, residuals))]
    best = max(found, key=lambda own: (own.p < LEVEL / len(columns), own.correlation), default=None)
    return best if best and best.p < LEVEL / len(columns) else None


def with_dependence(study: Study) -> Study:
    """So that every other search can allow for it."""
    fit, covariance = study.fit, study.fit.spec.covariance
    grouping = None if isinstance(covariance, Clustered) else grouping_in(fit)
    by = covariance.by if isinstance(covariance, Clustered) else grouping and Name(grouping.column)
    if by:
        return replace(study, clusters=pd.factorize(evaluate(by, fit.dataset).values[study.rows])[0])
    sequence = _in_order(fit, study.rows)
    waves = lag_correlation(_residuals(fit, study.rows[sequence])) > MIN_CORRELATION
    return replace(study, sequence=sequence) if waves else study


def _in_order(fit: Result, rows: Ints) -> Ints:
    """Positions among the rows: by series, then by time."""
    columns = [time_of(fit), fit.dataset.columns[fit.dataset.panel] if fit.dataset.panel else None]
    return np.lexsort([rows, *(column.values[rows] for column in columns if column)])


def dependence_finding(fit: Result, end: Trial | None) -> Finding | None:
    """Of the residuals that `end` leaves, if it has every case: a bend makes waves in a sorted file."""
    if fit.spec.covariance.correlated and not has_lagged_response(fit.spec):
        return None
    whole = end if end and not end.study.sampled else None
    rows = whole.study.rows if whole else judged_rows(fit)[:MAX_CASES]
    residuals = whole.standardized if whole else _residuals(fit, rows)
    if not fit.spec.covariance.correlated and (found := grouping_in(fit)):
        left = _grouping(fit.dataset.columns[found.column], rows[:MAX_CASES], residuals[:MAX_CASES])
        if left and left.p < LEVEL:
            return _clusters(fit, found)
    if not whole and time_of(fit) and len(judged_rows(fit)) > MAX_CASES and fit.dataset.time:
        rows = timeline_of(fit.dataset).rows[:MAX_CASES]
        residuals = _residuals(fit, rows := rows[fit.sample.used[rows]])
    if not (time_of(fit) or fit.dataset.panel) and _sorted_by_response(fit, rows):
        return None
    order = _in_order(fit, rows)
    later = residuals[order[1:]]
    if fit.dataset.panel:
        series = fit.dataset.columns[fit.dataset.panel].values[rows[order]]
        later = later * (series[1:] == series[:-1])
    pairs = np.count_nonzero(later)
    if pairs < 10:
        return None
    correlation = float(later @ residuals[order[:-1]]) / pairs / float(np.mean(residuals**2))
    # Fitting makes neighbours' residuals differ, by up to this much in short series with their own means.
    centre = float(np.clip(correlation, -fit.model.rank / fit.model.n, 0.0))
    p = 2 * float(special.ndtr(-abs(correlation - centre) * math.sqrt(pairs)))
    if abs(correlation - centre) < MIN_CORRELATION or p >= (2 * LEVEL if time_of(fit) else LEVEL / 2):
        return None
    return _waves(fit, whole, min(correlation, 0.99), p)


def _sorted_by_response(fit: Result, rows: Ints) -> bool:
    """Then neighbours' residuals are alike whatever the errors do."""
    steps = np.diff(fit.sample.response[rows])
    return bool(min(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)) <= len(rows) // 50)


def _errors_effect(fit: Result, edit: Edit, otherwise: str) -> str:
    if fit.model.n * fit.encoding.width > REFITTED_UP_TO:
        return otherwise
    after = fit_model(fit.dataset, edit.apply(fit.spec, fit.dataset))
    pairs = zip(fit.per_coefficient, after.per_coefficient, strict=False)
    ratios = {old.name: new.se / old.se for old, new in pairs if old.term and old.se and new.se}
    if not ratios:
        return otherwise
    name = max(ratios, key=ratios.__getitem__)
    return f"the standard error of {name} becomes {fixed(ratios[name], 1)} times as large."


def _clusters(fit: Result, found: Grouping) -> Finding:
    name = found.column
    if found.count >= MIN_CLUSTERS:
        edit: Edit = SetErrors(cluster=name)
        remedy = Remedy(
            f"Cluster by {name}", edit, _errors_effect(fit, edit, "the standard errors allow for it.")
        )
    else:
        term = Name(name) if fit.dataset.columns[name].kind == "category" else call("factor", Name(name))
        effect = f"each has its own level, since {found.count} are too few to cluster by."
        remedy = Remedy(f"Add {display_name(term)}", AddTerms(str(term)), effect)
    evidence = f"Their residuals correlate at {fixed(found.correlation)} ({p_phrase(found.p)})"
    headline = f"Cases with the same {name} are not independent."
    return Finding("clusters", headline, f"{evidence}, so the standard errors are off.", remedy, group=name)


def _waves(fit: Result, end: Trial | None, correlation: float, p: float) -> Finding:
    time, spec, panel = time_of(fit), fit.spec, fit.dataset.panel
    order = f"over {time.name}" if time else "in the file’s order"
    headline = f"The residuals {'run in waves' if correlation > 0 else 'zigzag'} {order}."
    evidence = f"Each correlates at {fixed(correlation)} with the one before ({p_phrase(p)})."
    finding = Finding("autocorrelation", headline, evidence)
    if has_lagged_response(spec):
        trust = "With a lagged response this biases the coefficients, so use the model only to forecast."
        return replace(finding, trust=trust)
    if not (time or panel):
        if sorter := _sorter(fit):
            name, coded = (
                Name(sorter.name),
                sorter.kind == "number" and not two_valued(sorter.values[fit.core]),
            )
            effect = "most of the pattern is a difference between its groups."
            remedy = Remedy(
                f"Add {sorter.name}", AddTerms(str(call("factor", name) if coded else name)), effect
            )
            evidence += f" The file seems to be arranged by {sorter.name}."
            return replace(finding, evidence=evidence, remedy=remedy, group=sorter.name)
        if correlation < 0:
            return replace(
                finding, trust="The file may alternate between two kinds of case. Look for what they are."
            )
        finding = replace(
            finding, evidence=f"{evidence} Either that order is time, or a predictor is missing."
        )
    edit: Edit
    if (
        panel
        and np.count_nonzero(np.diff(timeline_of(fit.dataset).series[timeline_of(fit.dataset).rows]))
        >= MIN_CLUSTERS
    ):
        label, edit = f"Cluster by {panel}", SetErrors(cluster=panel)
    elif time and not panel and end and correlation > 0.5 and (lag := _lag(end, time)):
        return replace(finding, remedy=lag)
    else:
        # Andrews (1991), for Bartlett's weights and errors of first order.
        lags = 1.1447 * (fit.model.n * (2 * correlation / (1 - min(correlation**2, 0.95))) ** 2) ** (1 / 3)
        count = str(max(min(round(lags), fit.model.n // 5, 200), 1))
        label, edit = (
            "Use Newey-West errors",
            UseNeweyWest(time.name if time and not spec.order else "", count),
        )
    return replace(
        finding, remedy=Remedy(label, edit, _errors_effect(fit, edit, "the standard errors allow for it."))
    )


def _sorter(fit: Result) -> Column | None:
    """An unused column of a few groups, with whose means the waves in a file's order go."""
    rows, found = judged_rows(fit)[:MAX_CASES], list[tuple[float, Column]]()
    residuals, own = _residuals(fit, rows), {*outcome_columns(fit.spec), *fit.spec.predictor_columns}
    for column in list(fit.dataset.columns.values())[:MAX_COLUMNS]:
        if column.name in own or column.kind not in GROUPING:
            continue
        if column.missing is not None and column.missing[rows].mean() > MAX_LOST:
            continue
        codes = pd.factorize(column.values[rows], use_na_sentinel=False)[0]
        if 0 < codes.max() < min(MIN_NAMED_GROUPS, len(rows) // 5):
            means = np.bincount(codes, residuals) / np.bincount(codes)
            found.append((lag_correlation(residuals - means[codes]), column))
    left, best = min(found, key=lambda pair: abs(pair[0]), default=(1.0, None))
    return best if abs(left) < abs(lag_correlation(residuals)) / 2 else None


def _lag(end: Trial, time: Column) -> Remedy | None:
    """Offered only where it takes the waves away, and loses no case but the first."""
    fit, order = end.study.fit, _in_order(end.study.fit, end.study.rows)
    response = fit.spec.response
    assert response
    if not fit.supports(Feature.NORMAL_ERRORS) or len(end.study.rows) < len(fit.dataset) - 5:
        return None
    if len(columns_in(response)) > 1 or timeline_of(replace(fit.dataset, time=time.name)).gaps:
        return None
    earlier, kept = end.response.copy(), end.kept.copy()
    earlier[order[1:]], kept[order[0]] = end.response[order[:-1]], False
    rest = end.keeping(kept)
    lag = rest.unexplained(earlier)
    left = lag_correlation((rest.residual - lag * (lag @ rest.residual) / (lag @ lag or 1.0))[order])
    if abs(left) >= min(MIN_CORRELATION, 2 / math.sqrt(len(order))):
        return None
    name = display_name(call("lag", response, 1.0))
    effect = f"the correlation falls to {fixed(left)}, and each slope becomes the effect within one period."
    return Remedy(f"Add {name}", AddLag(str(response), time=time.name), effect)
