"""Random logistic and Poisson models, with their twins in statsmodels."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.builders import RandomModel, fit, random_model

# The family, and the column that is its response.
KINDS = [
    *[("binomial", "yes"), ("binomial", "share"), ("quasibinomial", "share")],
    *[("poisson", "count"), ("quasipoisson", "count")],
]


def counts():
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"x": random.normal(size=90), "g": random.choice(list("abc"), 90)})
    frame = frame.assign(t=random.uniform(1, 3, 90).round(2), z=random.normal(size=90))
    answer = np.where(random.random(90) < expit(frame.x), "yes", "no")
    return frame.assign(y=random.poisson(frame.t * np.exp(frame.x / 2)), answer=answer)


@dataclass(frozen=True)
class RandomGlm(RandomModel):
    """Its frame also has an exposure t, and `twice`, which is 2a. The weights are whole numbers."""

    family: str = "binomial"
    offset: bool = False

    @property
    def full_formula(self):
        return self.formula + (" + offset(log(t))" if self.offset else "")

    def fit(self, formula=None, **fields):
        own = {"weights": self.weights, "flagged": self.flagged, "omitted": self.omitted}
        return fit(self.dataset, formula or self.full_formula, **own | {"family": self.family} | fields)

    def twin(self, without=(), formula=None):
        """Without its flagged cases, which leaves the other coefficients and the deviance as they are."""
        import statsmodels.api as sm

        needed = ["y", *(name for name in "abcgh" if name in self.formula), *filter(None, [self.weights])]
        frame = self.frame.drop(index=[*self.omitted, *self.flagged, *without]).dropna(subset=needed)
        model = sm.formula.glm(
            formula or self.formula,
            frame,
            family=sm.families.Binomial() if "binomial" in self.family else sm.families.Poisson(),
            offset=np.log(frame.t) if self.offset else None,
            var_weights=frame.w if self.weights else None,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return model.fit(model.fit().params, tol=1e-13, scale="X2" if "quasi" in self.family else None)


def random_glm(seed, size=None):
    """The five kinds in turn, on the designs of `random_model`."""
    random, (family, kind) = np.random.default_rng([seed, 1]), KINDS[seed % len(KINDS)]
    model = random_model(seed, size or int(random.integers(200, 300)))
    frame = model.frame.assign(w=model.frame.w.round() + 1, t=random.uniform(0.5, 2, len(model.frame)))
    offset, trials = bool(random.random() < 0.5), frame.w.fillna(1).astype(int)
    linear = 0.25 * (frame.y.fillna(0) - 2) + (np.log(frame.t) if offset else 0)
    response = {
        "yes": random.binomial(1, expit(linear)),
        "share": random.binomial(trials, expit(linear)) / trials,
        "count": random.poisson(np.exp(linear)),
    }[kind]
    frame = frame.assign(y=np.where(frame.y.isna(), np.nan, response), twice=2 * frame.a)
    model = replace(model, frame=frame, weights="w" if kind == "share" else model.weights)
    return RandomGlm(**vars(model), family=family, offset=offset)
