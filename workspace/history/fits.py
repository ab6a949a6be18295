"""Recent fits, kept so that going back, or a class fitting the same model, costs nothing."""

from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from workspace.access import Workspace
from workspace.storage.datasets import dataset_of
from workspace.storage.store import Store


def fit_of(store: Store, workspace: Workspace, spec: ModelSpec) -> Result:
    dataset = dataset_of(store, workspace)
    # The formula tells a:b from b:a, which are equal terms with different names.
    key = (workspace.dataset_id, dataset, spec, spec.formula)
    return store.fits.get(key, lambda: fit_model(dataset, spec))
