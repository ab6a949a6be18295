"""Recent fits, kept so that going back, or a class fitting the same model, costs nothing."""

from collections.abc import Callable

from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model, is_heavy
from analysis.pipeline.result import Result
from workspace.access import Workspace
from workspace.storage.datasets import dataset_of
from workspace.storage.store import Store


def fit_of(
    store: Store, workspace: Workspace, spec: ModelSpec, if_heavy: Callable[[], None] | None = None
) -> Result:
    """`if_heavy` is called even for a fit that is kept, since its analyses are as heavy as it was."""
    dataset = dataset_of(store, workspace)
    # The formula tells a:b from b:a, which are equal terms with different names.
    key = (workspace.dataset_id, dataset, spec, spec.formula)
    fit = store.fits.get(key, lambda: fit_model(dataset, spec, None, if_heavy), if_heavy)
    if if_heavy and is_heavy(spec, fit.sample, fit.encoding):
        if_heavy()
    return fit
