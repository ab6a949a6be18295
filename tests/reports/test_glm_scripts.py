"""The scripts of logistic and Poisson models, and of models with an offset, run for real."""

from dataclasses import replace

import numpy as np

from analysis.grammar.expression import Name
from analysis.pipeline.covariance import Clustered
from analysis.pipeline.fitting import fit_model
from tests.builders import dataset_of, fit
from tests.random_glms import counts
from tests.reports.scripts import assert_prints_our_figures, export, run_python, run_r

MODELS = [
    ("answer ~ x + g", {}),
    ("answer ~ x * g", {"flagged": [3, 8], "omitted": [5], "standard_errors": "hc3", "coding": "sum"}),
    ("answer ~ x + twice + g", {"weights": "trials", "standard_errors": "hc1", "flagged": [2]}),
    ("answer ~ x + offset(z)", {"family": "gaussian"}),
    ('I(answer == "no") ~ 0 + far + g + offset(z)', {"family": "binomial", "standard_errors": "newey-west"}),
    ("rare ~ x + g + z", {}),
    ("rare ~ x + g", {"standard_errors": "hc3"}),
    ("I(won / trials) ~ x", {"family": "binomial", "weights": "trials", "flagged": [1, 2, 3, 4]}),
    ("I(won / trials) ~ x", {"family": "quasibinomial", "weights": "trials"}),
    ("y ~ x + g + offset(log(t))", {"family": "poisson", "flagged": [1, 2, 3, 4], "alternative": "less"}),
    ("y ~ far + offset(log(t)) + offset(z)", {"family": "quasipoisson", "weights": "trials"}),
    ("y ~ x + g + offset(log(t))", {"weights": "trials"}),
    ("g ~ x", {"filter": 'g != "a"'}),
]


def test_both_scripts_find_our_figures(need, tmp_path):
    frame, random = counts(), np.random.default_rng(1)
    frame = frame.assign(trials=random.integers(2, 9, 90), twice=2 * frame.x, far=frame.x + 1e5)
    frame = frame.assign(won=random.binomial(frame.trials, 0.4), firm=np.arange(90) // 6)
    dataset = dataset_of(frame.assign(rare=frame.answer.where(frame.g != "a", "no")))
    fits = [fit(dataset, formula, **fields) for formula, fields in MODELS]
    fits += [fit_model(dataset, replace(own.spec, covariance=Clustered(Name("firm")))) for own in fits[:2]]
    stems = export(tmp_path, fits)
    for ours, stem, in_r in zip(fits, stems, run_r(need, stems), strict=True):
        for printed in (run_python(stem), in_r):
            assert_prints_our_figures(printed, ours)
