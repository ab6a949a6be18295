"""Each kind of file that chosen steps can be exported as."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from analysis.dataset import Dataset
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from problems import Problem
from reports.documents.as_html import as_html
from reports.documents.document import Document
from reports.documents.report import Choice, report_of
from reports.journal.as_latex import as_latex
from reports.journal.as_markdown import as_markdown
from reports.journal.design import TableColumn, TableDesign
from reports.journal.lineup import lineup_of
from reports.journal.table import JournalTable, journal_table
from reports.saved_columns import saved_columns
from reports.scripts.data_file import DATA_FILE, file_columns, file_names
from reports.scripts.in_notebook import as_notebook
from reports.scripts.in_python import PythonScript
from reports.scripts.in_r import RScript
from reports.spreadsheets import Advance, require_xlsx_size, write_csv, write_xlsx
from workspace.history.models_tried import follows_search
from workspace.jobs.pool import Progress


@dataclass(frozen=True)
class Export:
    contents: str  # Ends the file's name.
    write: Callable[[Dataset, Choice, Path, Advance], None]


def _fits(dataset: Dataset, choice: Choice) -> dict[int, Result]:
    fits = {}
    for step, spec in choice.models.items():
        try:
            fits[step] = fit_model(dataset, spec)
        except Problem as error:
            raise Problem(f"Step {step}: {error.problem}", "Choose other steps to export.") from None
    return fits


def _table(dataset: Dataset, choice: Choice) -> JournalTable:
    design = choice.table or TableDesign(tuple(map(TableColumn, choice.models)))
    lineup = lineup_of(design, lambda step: fit_model(dataset, choice.models[step]))
    return journal_table(design, lineup, any(follows_search(choice.steps, step) for step in design.steps))


def _document(dataset: Dataset, choice: Choice, advance: Advance) -> Document:
    if choice.table:
        table = _table(dataset, choice)
        return Document(table.title, "", [table], headed=False)
    return report_of(dataset, choice, advance)


def _latex(dataset: Dataset, choice: Choice, target: Path, advance: Advance) -> None:
    target.write_text(as_latex(_table(dataset, choice)), "utf-8")


def _markdown(dataset: Dataset, choice: Choice, target: Path, advance: Advance) -> None:
    target.write_text(as_markdown(_table(dataset, choice)), "utf-8")


def _html(dataset: Dataset, choice: Choice, target: Path, advance: Advance) -> None:
    target.write_text(as_html(_document(dataset, choice, advance)), "utf-8")


def _word(dataset: Dataset, choice: Choice, target: Path, advance: Advance) -> None:
    from reports.documents.as_word import write_word

    write_word(_document(dataset, choice, advance), target)


def _scripted_fits(dataset: Dataset, choice: Choice) -> dict[int, Result]:
    fits = _fits(dataset, choice)
    if empty := [step for step, fit in fits.items() if not fit.model.rank]:
        raise Problem(f"Step {empty[0]}: No coefficient can be estimated.", "Choose other steps to export.")
    return fits


def _notebook(dataset: Dataset, choice: Choice, target: Path, advance: Advance) -> None:
    target.write_text(as_notebook(dataset, _scripted_fits(dataset, choice), advance), "utf-8")


def _scripts(dataset: Dataset, choice: Choice, target: Path, advance: Advance) -> None:
    fits = _scripted_fits(dataset, choice)
    names = file_names(fits.values())
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for step, fit in fits.items():
            archive.writestr(f"step_{step}.py", PythonScript(fit, names).text())
            archive.writestr(f"step_{step}.R", RScript(fit, names).text())
        with archive.open(DATA_FILE, "w", force_zip64=True) as member:
            write_csv(file_columns(dataset, names), member, advance, for_excel=False)


def _csv(dataset: Dataset, choice: Choice, target: Path, advance: Advance) -> None:
    columns = saved_columns(dataset, _fits(dataset, choice))
    with target.open("wb") as file:
        write_csv(columns, file, advance)


def _xlsx(dataset: Dataset, choice: Choice, target: Path, advance: Advance) -> None:
    require_xlsx_size(len(dataset), len(dataset.columns))  # Before the fits, so that a refusal is quick.
    write_xlsx(saved_columns(dataset, _fits(dataset, choice)), target, advance)


# By the file's extension.
EXPORTS = {
    "html": Export("report", _html),
    "docx": Export("report", _word),
    "tex": Export("table", _latex),
    "md": Export("table", _markdown),
    "zip": Export("scripts", _scripts),
    "ipynb": Export("notebook", _notebook),
    "csv": Export("with fits", _csv),
    "xlsx": Export("with fits", _xlsx),
}


def write_export(dataset: Dataset, progress: Progress, kind: str, choice: Choice, target: Path) -> None:
    """As a worker calls it."""
    EXPORTS[kind].write(dataset, choice, target, lambda fraction: progress(fraction, ""))
