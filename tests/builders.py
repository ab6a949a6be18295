"""Small datasets and fits for tests, and random models with their statsmodels twins."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.case_list import CaseList
from analysis.dataset import Column, Dataset
from analysis.grammar.formula import parse_condition, parse_variable
from analysis.grammar.operands import category
from analysis.model.edits import with_formula
from analysis.model.spec import Baseline, ModelSpec, Reason
from analysis.pipeline.covariance import COVARIANCES
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.glm_families import FAMILIES
from analysis.preparation.prepared import prepared

EDGE_CASES = {
    "x": [1, 2, 3, 4, 5, 6, 7, 8],
    "z": [2, 1, 5, 3, 8, 4, 9, 6],
    "g": list("aaabbbba"),
    "k": list("pqrpqrpq"),
    "y": [3.1, 3.9, 6.2, 7.8, 10.1, 11.7, 14.3, 25.0],
}


def dataset_of(table, label=None, text=()):
    """From a dict or DataFrame. None is missing; words are categories, but for `label` and `text`."""
    columns = []
    for name, values in pd.DataFrame(table).items():
        if values.dtype.kind == "M":
            days = (values - pd.Timestamp(0)) / pd.Timedelta(days=1)
            columns.append(Column(name, "date", days.to_numpy(float)))
        elif values.dtype.kind in "biuf":
            columns.append(Column(name, "number", values.to_numpy(float)))
        else:
            codes, levels = pd.factorize(values, sort=True)
            column = category(name, codes, [str(level) for level in levels])
            columns.append(replace(column, kind="text") if name == label or name in text else column)
    return Dataset.of(columns, label)


def edge_cases(label=None, **columns):
    """The eight-case table, with some columns added or replaced."""
    return dataset_of(EDGE_CASES | columns, label)


def spec_of(
    dataset,
    formula,
    *,
    filter=None,
    weights=None,
    flagged=(),
    omitted=(),
    reasons=(),
    baselines=(),
    standard_errors=None,
    covariance=None,
    family=None,
    **fields,
):
    """`filter`, `weights`, `family` and `standard_errors` are text; the other fields are ModelSpec's."""
    fields = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
    spec = ModelSpec(
        filter=filter and parse_condition(filter, dataset),
        weights=weights and parse_variable(weights, dataset),
        flagged=CaseList(list(flagged)),
        omitted=CaseList(list(omitted)),
        reasons=tuple(Reason(text, CaseList([case])) for case, text in reasons),
        baselines=tuple(Baseline(*pair) for pair in baselines),
        covariance=covariance or COVARIANCES[standard_errors or "classical"](),
        **fields,
    )
    spec = with_formula(spec, formula, dataset)
    return replace(spec, family=FAMILIES[family]) if family else spec


def edited(dataset, *edits):
    """The spec after these edits, from none. Each is given the data as the one before prepared them."""
    spec = ModelSpec()
    for edit in edits:
        spec = edit.apply(spec, prepared(dataset, spec))
    return spec


def fit(dataset, formula, **fields):
    return fit_model(dataset, spec_of(dataset, formula, **fields))


@dataclass(frozen=True)
class RandomModel:
    """`frame` is indexed by case number, with numbers a, b, c, categories g, h, weights w and response y."""

    frame: pd.DataFrame
    formula: str
    weights: str | None
    flagged: tuple[int, ...]
    omitted: tuple[int, ...]

    @property
    def dataset(self):
        return dataset_of(self.frame)

    def fit(self, **fields):
        own = {"weights": self.weights, "flagged": self.flagged, "omitted": self.omitted}
        return fit(self.dataset, self.formula, **own | fields)

    def twin(self, without=(), **options):
        """The same model in statsmodels, less some cases. Flagged case 7 has the column `flag7`."""
        import statsmodels.formula.api as smf

        flags = {f"flag{case}": (self.frame.index == case) * 1.0 for case in self.flagged}
        frame = self.frame.assign(**flags).drop(index=[*self.omitted, *without])
        formula = " + ".join([self.formula, *flags])
        model = smf.wls(formula, frame, weights=frame.w if self.weights else 1.0, missing="drop")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A flagged case's robust error divides by zero.
            return model.fit(method="qr", **options)

    def twin_name(self, coefficient):
        """What statsmodels calls one of our coefficients."""
        return f"flag{coefficient.case}" if coefficient.case else coefficient.name.replace("[", "[T.")


def random_model(seed, size=None):
    """A full-rank model that may have categories, interactions, weights, gaps, flags and omissions."""
    random = np.random.default_rng(seed)
    size = size or int(random.integers(70, 130))
    a, noise, c, error = random.normal(size=(4, size))
    frame = pd.DataFrame(
        {
            "a": 10 + 3 * a,
            "b": 0.1 * (0.6 * a + noise),
            "c": np.exp(c),
            "g": np.resize(["p", "q", "r"], size),
            "h": np.resize(["u", "v"], size),
            "w": random.uniform(0.2, 5, size),
        }
    )
    frame["y"] = 2 + a - 4 * frame.b + (frame.g == "q") * (1 + a) + error
    frame = frame.iloc[random.permutation(size)].set_axis(range(1, size + 1))
    terms = [name for name in "abcgh" if random.random() < 0.7] or ["a"]
    pairs = [f"{one}:{other}" for place, one in enumerate(terms) for other in terms[place + 1 :]]
    terms += [pair for pair in pairs if random.random() < 0.25]
    special = random.choice(frame.index, 11, replace=False).tolist()
    if random.random() < 0.5:
        for case, name in zip(special[6:], "abgyw", strict=True):
            frame.loc[case, name] = np.nan
    flagged = tuple(special[: random.integers(1, 4)]) if random.random() < 0.5 else ()
    omitted = tuple(sorted(special[3 : random.integers(4, 7)])) if random.random() < 0.5 else ()
    weights = "w" if random.random() < 0.5 else None
    return RandomModel(frame, "y ~ " + " + ".join(terms), weights, flagged, omitted)
