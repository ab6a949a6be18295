"""Moving about in the history, through the page's own commands."""

import pandas as pd

from tests.builders import EDGE_CASES
from workspace.workspaces import fork_workspace


def test_redo_keeps_to_its_branch_after_a_reload_and_in_a_copy(open_page):
    page = open_page(pd.DataFrame(EDGE_CASES), "y ~ x")
    page.send("AddTerms", terms="z")
    page.send("Undo")
    page.send("AddTerms", terms="g")
    page.send("GoToStep", step=2)
    page.send("Undo")
    copy = fork_workspace(page.store, page.workspace)
    for workspace in (page.first, copy):
        page.first = workspace
        page.reload()
        page.send("Redo")
        assert page.workspace.step == 2
