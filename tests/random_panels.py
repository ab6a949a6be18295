"""Random panels, in shuffled order, with all that can complicate a model; and R's answers about them."""

import json
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.building.standard_errors import SetErrors
from analysis.pipeline.fitting import fit_model
from analysis.preparation.edits import SetOrder
from tests.builders import dataset_of, spec_of

RESPONSES = {"gaussian": "y", "binomial": "yes", "poisson": "count", "quasipoisson": "count"}


def ordered_fit(dataset, formula, time="", panel="", kind="", cluster="", lags="", **fields):
    spec = SetOrder(time, panel).apply(spec_of(dataset, formula, **fields), dataset)
    return fit_model(dataset, SetErrors(kind, cluster, str(lags)).apply(spec, dataset))


@dataclass(frozen=True)
class RandomPanel:
    """`frame` is indexed by case number. `twice` is aliased with `a`, and `size` is constant in a `firm`."""

    frame: pd.DataFrame
    terms: str
    family: str = "gaussian"
    weights: str | None = None
    flagged: tuple[int, ...] = ()
    omitted: tuple[int, ...] = ()

    @property
    def formula(self):
        return f"{RESPONSES[self.family]} ~ {self.terms}"

    def fit(self, **options):
        fields = {"weights": self.weights, "flagged": self.flagged, "omitted": self.omitted}
        return ordered_fit(dataset_of(self.frame), self.formula, family=self.family, **fields, **options)

    def with_terms(self, terms):
        return replace(self, terms=terms)


def random_panel(seed, family="gaussian"):
    random = np.random.default_rng(seed)
    firms, years = int(random.integers(18, 26)), int(random.integers(9, 14))
    firm, size = np.repeat(np.arange(firms), years), firms * years
    waves = [np.cumsum(random.normal(size=(firms, years)), axis=1).ravel() / 2 for _ in range(2)]
    frame = pd.DataFrame({"firm": [f"f{number:02}" for number in firm], "a": 5 + waves[0]})
    frame = frame.assign(
        year=2000 + np.tile(np.arange(years), firms),
        day=np.arange(size),
        b=random.normal(size=size),
        c=np.exp(random.normal(size=size) / 2),
        d=random.integers(0, 2, size),
        g=random.choice(list("pqrs"), size),
        h=random.choice(list("uv"), size),
        w=random.integers(1, 5, size),
        size=random.normal(size=firms)[firm],
        twice=2 * frame.a,
    )
    linear = 0.3 * (frame.a - 5) + 0.3 * frame.b + 0.4 * (frame.g == "q") + 0.4 * waves[1]
    frame["y"] = 10 + linear + random.normal(size=size) * frame.c
    frame["yes"] = (random.logistic(size=size) < linear) * 1
    frame["count"] = random.poisson(np.exp(1.5 + linear / 2))
    frame = frame.iloc[random.permutation(size)[: size - 9]].set_axis(range(1, size - 8))
    special = random.choice(frame.index, 9, replace=False).tolist()
    frame.loc[special[6], ["a", "twice"]], frame.loc[special[7], "g"], frame.loc[special[8], "firm"] = (
        np.nan,
        None,
        None,
    )
    extras = [term for term in ("twice", "log(c)", "d", "h", "a:g", "g:h") if random.random() < 0.4]
    terms = ["a", "b", "g", *(["h"] if "g:h" in extras else []), *extras]
    # R cannot flag a case of the other families at a finite coefficient.
    flagged = tuple(special[: random.integers(0, 3)]) if family == "gaussian" else ()
    omitted = tuple(sorted(special[3 : random.integers(3, 7)]))
    return RandomPanel(
        frame, " + ".join(dict.fromkeys(terms)), family, "w" if seed % 2 else None, flagged, omitted
    )


def ask_r(need, folder, jobs):
    """Each job is a panel, and a dict of what to ask of it. See random_panels.R."""
    need(shutil.which("Rscript"), "R")
    listed = []
    for place, (panel, asked) in enumerate(jobs):
        frame = panel.frame.assign(weight=panel.frame.w if panel.weights else 1).drop(
            index=list(panel.omitted)
        )
        frame.to_csv(file := folder / f"{place}.csv", index_label="case")
        listed.append({"file": str(file), "formula": panel.formula, "family": panel.family} | asked)
        listed[-1]["flagged"] = panel.flagged
    (folder / "jobs.json").write_text(json.dumps(listed))
    words = ["Rscript", Path(__file__).with_suffix(".R"), folder / "jobs.json"]
    ran = subprocess.run(words, capture_output=True, text=True)
    assert not ran.returncode, ran.stderr
    return json.loads(ran.stdout)
