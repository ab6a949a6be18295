"""The example sets, which come with statsmodels and plotly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.building.standard_errors import SetErrors
from analysis.dataset import Dataset
from analysis.grammar.formula import parse_formula
from analysis.model.edits import Edit
from analysis.model.spec import ModelSpec
from analysis.preparation.edits import SetOrder

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Example:
    title: str
    teaches: str
    credit: str
    formula: str
    file_name: str
    table: Callable[[], "DataFrame"]
    options: tuple[Edit, ...] = ()

    def first_model(self, dataset: Dataset) -> ModelSpec:
        spec = parse_formula(self.formula, dataset)
        for option in self.options:
            spec = option.apply(spec, dataset)
        return spec

    def write_csv(self, path: Path) -> None:
        """Saves the set as a user's file would be, for `read_dataset(path, example.file_name, …)`."""
        self.table().to_csv(path, index=False)


def from_statsmodels(name: str) -> "DataFrame":
    table: DataFrame = import_module(f"statsmodels.datasets.{name}").load_pandas().data
    return table.reset_index() if table.index.name else table


def gapminder_2007() -> "DataFrame":
    table: DataFrame = import_module("plotly.data").gapminder(year=2007)
    return table[["country", "continent", "lifeExp", "pop", "gdpPercap"]]


def gapminder_panel() -> "DataFrame":
    table: DataFrame = import_module("plotly.data").gapminder()
    return table[["country", "continent", "year", "lifeExp", "pop", "gdpPercap"]]


def co2_by_month() -> "DataFrame":
    """The means of its weekly readings, over the years in which every month has one."""
    months = from_statsmodels("co2")["1965":].resample("MS").mean().round(2)
    return months.rename_axis("date").reset_index()


def election_1996() -> "DataFrame":
    table = from_statsmodels("anes96")[["vote", "selfLR", "age", "educ", "income", "TVnews"]]
    return table.assign(vote=table["vote"].map({0: "Clinton", 1: "Dole"}))


EXAMPLES = {
    "statecrime": Example(
        "Crime in the US states",
        "One influential case can steer a whole regression.",
        "Statistical Abstract of the United States, data for 2009; from statsmodels",
        "murder ~ poverty + hs_grad + urban",
        "statecrime.csv",
        partial(from_statsmodels, "statecrime"),
    ),
    "gapminder": Example(
        "Health and wealth, 2007",
        "A logarithm straightens a curve, and a category enters as one term.",
        "Gapminder Foundation, CC BY 4.0; from plotly",
        "lifeExp ~ gdpPercap + continent",
        "gapminder_2007.csv",
        gapminder_2007,
    ),
    "election": Example(
        "Clinton or Dole, 1996",
        "A choice between two is fitted by logistic regression, and told in odds.",
        "American National Election Studies, public domain; from statsmodels",
        "vote ~ selfLR + age + educ + income",
        "election_1996.csv",
        election_1996,
    ),
    "countries": Example(
        "Health and wealth, 1952 to 2007",
        "In a panel, errors are clustered, and fixed effects compare each country with itself.",
        "Gapminder Foundation, CC BY 4.0; from plotly",
        "lifeExp ~ log(gdpPercap) + year",
        "gapminder_panel.csv",
        gapminder_panel,
        (SetOrder("year", "country"), SetErrors(cluster="country")),
    ),
    "co2": Example(
        "Carbon dioxide at Mauna Loa",
        "A trend and a season give a forecast, and the residuals show what it misses.",
        "Keeling and Whorf (2004), Carbon Dioxide Information Analysis Center; from statsmodels",
        'co2 ~ trend(date, "year") + month(date)',
        "co2.csv",
        co2_by_month,
        (SetOrder("date"), SetErrors("newey-west")),
    ),
    "longley": Example(
        "Longley’s employment series",
        "Collinear predictors fit well together, yet each coefficient is unstable.",
        "Longley (1967), Journal of the American Statistical Association; from statsmodels",
        "TOTEMP ~ GNP + UNEMP + POP + YEAR",
        "longley.csv",
        partial(from_statsmodels, "longley"),
    ),
    "engel": Example(
        "Engel’s household budgets",
        "The spread of the residuals grows with the predicted value.",
        "Engel (1857), as used by Koenker and Bassett (1982); from statsmodels",
        "foodexp ~ income",
        "engel.csv",
        partial(from_statsmodels, "engel"),
    ),
    "stackloss": Example(
        "Stack loss at a chemical plant",
        "A few outliers in a small sample can hide one another.",
        "Brownlee (1965), Statistical Theory and Methodology in Science and Engineering; from statsmodels",
        "STACKLOSS ~ AIRFLOW + WATERTEMP + ACIDCONC",
        "stackloss.csv",
        partial(from_statsmodels, "stackloss"),
    ),
}
