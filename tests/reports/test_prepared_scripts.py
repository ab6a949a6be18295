"""Random pipelines of preparation, through both exported scripts. Oracles: R's lm and statsmodels."""

from contextlib import suppress

import numpy as np
import pandas as pd

from analysis.building.edits import SetOptions
from analysis.building.standard_errors import SetErrors
from analysis.model.edits import AddTerms, FlagCases, SetFilter, SetFormula
from analysis.pipeline.fitting import fit_model
from analysis.preparation.edits import (
    CorrectCell,
    DefineVariable,
    NameColumn,
    SetKind,
    SetMissingCodes,
    SetOrder,
)
from analysis.preparation.levels import SetLevels
from analysis.preparation.prepared import prepared
from problems import Problem
from tests.builders import dataset_of, edited
from tests.reports.scripts import assert_prints_our_figures, export, run_python, run_r

TERMS = [
    *("ns(x, 3)", "poly(z, 2)", "fill(x)", "log1p(fill(z))", "ns(fill(x), 2) * g", "fill(z) + I(fill(z)^2)"),
    *(
        "scale(z) * k",
        "cut(z, c(0, 1, 2, Inf))",
        "cut(x, 3)",
        "fill(k)",
        "lump(k, 30)",
        "fill(factor(n))",
        "n",
    ),
    *("lump(n, 36)", "k", "word", "month(d)", "quarter(d) + year(d)", "weekday(d)", 'trend(d, "month")'),
    *("lag(y, 1)", "lag(k, 2)", "diff(x)", "lag(diff(log(z)), 1)", "fill(lag(z))", "lag(factor(n))"),
    *('ifelse(x > 0, "=up", factor(n))', "ifelse(is.na(x), 0, x)", "rate", "earlier", "band"),
]


def table(random):
    frequency = random.choice(["D", "MS", "QE", "6h"])
    times = pd.date_range("1968-01-01", periods=52, freq=frequency)
    frame = pd.DataFrame([(g, d) for g in "abc" for d in times], columns=["g", "d"])
    frame = frame.sample(140, random_state=random).reset_index(drop=True)
    size = len(frame)
    frame = frame.assign(
        x=random.normal(size=size).round(2),
        z=random.lognormal(size=size).round(2),
        n=random.integers(0, 4, size),
        k=random.choice(["p", "q", "=r", "s"], size, p=[0.4, 0.3, 0.2, 0.1]),
        word=random.choice(["1.5", "2", "40", "12o"], size),
        y=random.normal(size=size),
    )
    return dataset_of(frame.mask(random.random(frame.shape) < 0.02))


def pipeline(random, dataset):
    def case():
        return int(random.integers(1, len(dataset) + 1))

    order = [SetOrder("d", "g"), SetOrder("d", "g"), SetOrder("", "g"), SetOrder()][random.integers(4)]
    preparing = [
        *(
            CorrectCell(case(), "x", "7.5", 'a "slip"\n'),
            CorrectCell(case(), "y"),
            CorrectCell(case(), "k", "new"),
        ),
        *(CorrectCell(case(), "word", "3"), SetKind("word", "number"), SetKind("n", "category")),
        *(SetMissingCodes("n", ("3",)), SetMissingCodes("k", ("s",))),
        SetLevels("k", ("=r", "q", "p"), ("one", "=two", "one")),
        SetLevels("word", ("1.5", "2", "40", "12o"), (), ("1", "2", "4", "9")),
    ]
    edits = [
        *(preparing[at] for at in random.permutation(len(preparing))[:5]),
        *(order, DefineVariable("rate", "scale(x) / z"), DefineVariable("earlier", "lag(rate) - diff(z, 2)")),
        *(DefineVariable("band", "factor(z > 1)"), FlagCases((case(),))),
        *(AddTerms(term) for term in random.choice(TERMS, 4, replace=False)),
        [SetOptions(), SetOptions(weights="z"), SetErrors("hc1"), SetErrors(cluster="g")][random.integers(4)],
        *random.choice(
            [
                SetFilter("lag(z) > 0.3"),
                SetFilter("rate < 2"),
                NameColumn("x", "x (m)"),
                NameColumn("d", "if"),
            ],
            2,
        ),
    ]
    spec = edited(dataset, SetFormula("y ~ 1"))
    for edit in edits:
        with suppress(Problem):  # Such as a score for a level that a correction took away.
            changed = edit.apply(spec, prepared(dataset, spec))
            fit_model(dataset, changed)
            spec = changed
    return fit_model(dataset, spec)


def test_random_pipelines(need, tmp_path):
    stems, fits = [], []
    for seed in range(8):
        random = np.random.default_rng(seed)
        dataset = table(random)
        fits += (own := [pipeline(random, dataset) for _ in range(6)])
        stems += export(tmp_path / str(seed), own)
    for part in ("namings", "corrections", "recodings", "order", "filter"):
        assert sum(bool(getattr(fit.spec, part)) for fit in fits) > 10
    assert np.mean([len(fit.spec.terms) for fit in fits]) > 4
    for stem, printed, fit in zip(stems, run_r(need, stems), fits, strict=True):
        assert_prints_our_figures(printed, fit)
        assert_prints_our_figures(run_python(stem), fit)
