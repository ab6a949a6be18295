"""A fit's memory goes when the cache lets go of it. The collector of cycles may not come for a long time."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

from components.sheet import VIEWS

MODELS = {
    "least squares": ("y ~ x + z + g", "gaussian"),
    "absorbed": ("y ~ x + z + firm", "gaussian"),
    "logistic": ("yes ~ x + z + g", "binomial"),
    "Poisson": ("count ~ x + z", "poisson"),
}


@pytest.mark.parametrize("model", MODELS)
def test_no_view_ties_a_fit_into_a_cycle(open_page, model):
    random, size = np.random.default_rng(0), 480
    frame = pd.DataFrame(random.normal(size=(size, 3)), columns=["x", "z", "other"])
    frame = frame.assign(g=[*"abc"] * 160, firm=[f"f{row // 4}" for row in range(size)], t=np.arange(size))
    frame = frame.assign(y=np.exp(frame.x + random.normal(size=size)), count=random.poisson(np.exp(frame.x)))
    page = open_page(frame.assign(yes=(frame.y > 1) * 1), MODELS[model][0])
    assert page.send("SetFamily", family=MODELS[model][1]) is None
    assert page.send("SetOrder", time="t") is None
    kept = []
    gc.disable()
    try:
        for view in VIEWS:
            page.store.fits.forget(lambda _: True)
            page.text(tab=view)
            fits = [entry.value for entry in page.store.fits.entries.values()]
            fits = [weakref.ref(one) for fit in fits for one in (fit, getattr(fit, "compact", fit))]
            assert fits
            page.store.fits.forget(lambda _: True)
            kept += [view] if any(fit() for fit in fits) else []
    finally:
        gc.enable()
    assert kept == []
