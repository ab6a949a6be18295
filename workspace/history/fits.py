"""Recent fits, kept so that going back, or a class fitting the same model, costs nothing."""

import zlib
from collections.abc import Hashable
from contextlib import suppress
from functools import partial

from analysis.dataset import Dataset
from analysis.model.spec import ModelSpec
from analysis.pipeline.encoding import Encoding
from analysis.pipeline.fitting import fit_model, is_heavy, megabytes_needed
from analysis.pipeline.result import Result
from problems import Problem
from workspace.access import Workspace
from workspace.storage.datasets import dataset_of
from workspace.storage.store import Store


class Heavy(Exception):
    """The model is not one to fit in passing."""


def fit_of(store: Store, workspace: Workspace, spec: ModelSpec) -> Result:
    dataset = dataset_of(store, workspace)
    return store.fits.get(_key(workspace, dataset, spec), lambda: fit_model(dataset, spec))


def fit_in_turn(store: Store, workspace: Workspace, spec: ModelSpec, who: Hashable, apart: bool) -> Result:
    """Raises Waiting unless a heavy model has a turn. One that is kept needs it too, for its analyses.

    `apart` fits it outside the request. That suits one model a request: more could evict each other for ever.
    """
    dataset = dataset_of(store, workspace)
    key, take_turn = _key(workspace, dataset, spec), partial(store.turns.take, who)
    if_heavy = _put_off if apart else take_turn

    def before_fitting(encoding: Encoding) -> None:
        _check_memory(store, encoding)
        if_heavy()

    with suppress(Heavy):
        if key in store.turns.going:
            if_heavy()
        fit = store.fits.get(key, lambda: fit_model(dataset, spec, None, before_fitting), if_heavy)
        if is_heavy(spec, fit.sample, fit.encoding):
            take_turn()
        return fit
    mark = store.spool / f"fitting.{zlib.crc32(f'{workspace.dataset_id} {spec.formula}'.encode())}"
    return store.turns.apart(
        who, key, mark, lambda: store.fits.get(key, lambda: _fit_whole(dataset, spec)), "fitted"
    )


def _key(workspace: Workspace, dataset: Dataset, spec: ModelSpec) -> Hashable:
    # The formula tells a:b from b:a, which are equal terms with different names.
    return workspace.dataset_id, dataset, spec, spec.formula


def _check_memory(store: Store, encoding: Encoding) -> None:
    needed, limit = megabytes_needed(encoding), store.settings.heavy_fit_mb
    if needed > limit:
        raise Problem(
            f"This model needs about {needed:,.0f} MB to fit, and the server allows {limit:,} MB.",
            "Drop a term, or merge the levels of a category.",
        )


def _put_off() -> None:
    raise Heavy


def _fit_whole(dataset: Dataset, spec: ModelSpec) -> Result:
    """With the tables that the page is about to ask for."""
    fit = fit_model(dataset, spec)
    _ = fit.per_coefficient, fit.per_case
    return fit
