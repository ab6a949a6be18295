"""The exported notebook is valid, needs no other file, and finds our figures."""

import nbformat
import pytest
import statsmodels.formula.api as smf

from problems import Problem
from reports.documents.report import Choice
from reports.exports import EXPORTS
from reports.scripts import in_notebook
from tests.builders import dataset_of, spec_of
from tests.random_glms import counts

NAME = "<img src=x>\n!echo"


def exported(tmp_path, frame, formulas):
    dataset, target = dataset_of(frame), tmp_path / "models.ipynb"
    models = {step: spec_of(dataset, formula) for step, formula in enumerate(formulas, 1)}
    EXPORTS["ipynb"].write(dataset, Choice(NAME, [], models), target, lambda _: None)
    return nbformat.read(target, 4)


def test_it_runs_by_itself_and_users_text_is_only_in_literals(tmp_path, capsys):
    frame = counts().replace({"g": {"b": NAME}})
    notebook = exported(tmp_path, frame, ["answer ~ ns(x, 2) + g", "y ~ x + log(t)"])
    nbformat.validate(notebook)
    shown = []
    names = {"display": shown.append}
    for cell in notebook.cells:
        assert "\n!echo" not in cell.source and (cell.cell_type == "code" or "<img" not in cell.source)
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert capsys.readouterr().out.count("The coefficients match") == len(shown) == 2
    expected = smf.ols("y ~ x + log_t", names["data"].astype({"y": float, "x": float, "log_t": float})).fit()
    assert shown[1]["Estimate"].tolist() == pytest.approx(expected.params.tolist())


def test_large_data_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(in_notebook, "MAX_DATA_MB", 0)
    with pytest.raises(Problem, match="Export the scripts"):
        exported(tmp_path, counts(), ["y ~ x"])
