"""What the two scripts share: the columns of the design, the tests, and the figures that they check."""

import math
from itertools import compress

from analysis.diagnostics.conditioning import estimate_noise, rounding_error, wald_error
from analysis.grammar.expression import Expression
from analysis.pipeline.encoding import DesignColumn
from analysis.pipeline.features import Feature
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from analysis.preparation.parts import Order
from analysis.wording.phrases import listed
from reports.scripts.data_file import DATA_FILE, Source
from reports.scripts.preparation import Preparer
from reports.scripts.translation import literal, string_literal, wrapped

FIGURE_NAMES = {
    **{"df_model": "model df", "df_residual": "residual df", "sigma": "s"},
    **{"r_squared": "R-squared", "adj_r_squared": "adjusted R-squared", "f": "F"},
}
MAX_DOUBT = 1e-3


class Script(Preparer):
    SOURCE = DATA_FILE

    def __init__(self, fit: Result, names: dict[Source, str]) -> None:
        super().__init__(fit, names)
        rows, design = fit.per_coefficient, fit.encoding.columns
        # An infinite coefficient stays in the model. The script drives it far out, and then hides it.
        self.infinite = [row for row in rows if row.infinite]
        self.aliased = [row for row in rows if row.estimate is None and not row.infinite]
        kept = [row.estimate is not None or row.infinite for row in rows]
        self.estimated = dict(compress(zip(design, rows, strict=False), kept))
        self.flags = list(compress(rows[len(design) :], kept[len(design) :]))
        self.rows = [*self.estimated.values(), *self.flags]
        self.tested = not fit.model.why_untestable  # Otherwise the errors are rounding noise.
        self.noise = dict(zip((row.identity for row in rows), estimate_noise(fit).tolist(), strict=True))
        self.tolerance = float(f"{max(1e-6, rounding_error(fit)):.0e}")

    def product(self, column: DesignColumn) -> str:
        """One column of the design matrix, written out."""
        assert column.term
        factors = []
        for variable, level in column.settings:
            code = self.variable(variable)
            if variable in self.fit.encoding.parts:
                place = list(self.fit.sample.variables[variable].parts or ()).index(level)
                code = self.PATTERNS["part"].format(self.names[variable], place + 1)
            elif level is not None:
                own, baseline = (
                    f"({code} == {literal(self.level(variable, name))})"
                    for name in (level, self.fit.encoding.baselines[variable])
                )
                summed = self.spec.coding == "sum" and self.fit.encoding.contrasted(column.term, variable)
                code = f"(1 * {own} - {baseline})" if summed else own
            factors.append(code)
        return " * ".join(factors)

    def preamble(self) -> list[str]:
        lines = [
            f"# Refits {string_literal(self.spec.short_formula)}",
            f"# from {self.SOURCE}, and checks its figures against those that Fitting Room found.",
        ]
        for column, name in self.columns.items():
            days = ", in days since 1970-01-01" if self.sources[column][1] == "date" else ""
            if name != column or days:
                lines.append(f"# {name} is {string_literal(column)}{days}.")
        return lines

    def remarks(self) -> list[str]:
        lines = [f"# Not estimable, so left out: {string_literal(row.name)}" for row in self.aliased]
        return lines + [
            f"# Infinite, so without an estimate: {string_literal(row.name)}" for row in self.infinite
        ]

    def response(self) -> str:
        """As numbers. Least squares takes the offset from it, so that R² is that of what is left."""
        outcome = self.fit.sample.outcome
        code = self.variable(outcome) if outcome in self.names else self.value(outcome)
        if self.fit.supports(Feature.SUMS_OF_SQUARES):
            return " - ".join([code, *map(self.variable, self.spec.offsets)])
        return code

    def offsets(self) -> list[str]:
        return [] if self.fit.supports(Feature.SUMS_OF_SQUARES) else [*map(self.variable, self.spec.offsets)]

    def tests(self, pattern: str, untested: str) -> str:
        """The lines that fill the table from `covariance`."""
        return pattern.format(
            untested=untested if any(row.se is None for row in self.rows) else "",
            statistic="t" if math.isfinite(self.fit.df) else "z",
            tail=self.PATTERNS[self.spec.alternative],
            confidence=self.spec.confidence,
        )

    def covariance(self) -> list[str]:
        """The lines that set `covariance`."""
        covariance, order = self.spec.covariance, self.spec.order or Order()
        of_data = self.PATTERNS["of data"].format
        options: dict[str, object] = {"time": of_data("case"), "series": 1}
        given = {"time": order.time, "series": order.panel, **covariance.options(self.fit)}
        for name, option in given.items():
            if option is not None:
                options[name] = of_data(self.names[option]) if isinstance(option, Expression) else option
        scores = [self.written(self.spec.family.scores)] if covariance.robust else []
        return [f"# {covariance.phrase}.", *scores, self.written(covariance.spelling).format(**options)]

    def figures(self) -> dict[str, tuple[str, float, str]]:
        """Each figure of the model that we have: its code, our value, and how far the two may differ."""
        found: dict[str, tuple[str, float, str]] = {}
        for key, spelling in self.spec.family.figures.items():
            value = getattr(self.fit.model, key)
            if key == "f" and self.spec.covariance.robust:
                found |= self._wald_figures()
            elif isinstance(value, int):
                found[key] = self.written(spelling), value, "0"
            elif value is not None and self.tested:
                # An R² or an F of next to nothing is a difference of large sums; s is in the data's units.
                size = value if key == "sigma" else max(abs(value), 1)
                found[key] = self.written(spelling), float(value), f"{self.tolerance * size:.0e}"
        return {FIGURE_NAMES.get(key, key): figure for key, figure in found.items()}

    def printed_rows(self) -> list[Coefficient]:
        """In the order of the script's table."""
        return self.rows

    def _wald_figures(self) -> dict[str, tuple[str, float, str]]:
        """Under robust errors the model's F is Wald's. It is left out where the script could not find it."""
        if not (self.tested and (test := self.fit.overall_test)):
            return {}
        if (doubt := max(self.tolerance, wald_error(self.fit, self.fit.judged_terms))) > MAX_DOUBT:
            return {}
        return {
            "df of F": (self.PATTERNS["count"].format("tested"), test.df, "0"),
            "f": ("wald", float(test.f), f"{doubt * max(test.f, 1):.0e}"),
        }

    def wald(self, pattern: str, first: int) -> list[str]:
        """The lines that set `tested` and `wald`. The language counts rows from `first`."""
        if "df of F" not in self.figures():
            return []
        judged = self.fit.judged_terms
        places = [str(at) for at, row in enumerate(self.printed_rows(), first) if row.term in judged]
        return ["# Wald's test of the predictors, under these errors.", pattern.format(wrapped(places))]

    def expected(self, row: Coefficient) -> list[str]:
        """Our estimate and standard error, and how far the script's estimate may be from it."""
        slack = self.tolerance * (abs(row.estimate or 0.0) + (row.se or 0.0)) + self.noise[row.identity]
        figures = [self.PATTERNS["missing"] if own is None else repr(own) for own in (row.estimate, row.se)]
        return [*figures, f"{slack:.0e}"]

    def verdict(self) -> str:
        checked = [*(["the standard errors"] if self.tested else []), *self.figures()]
        verdict = f"The coefficients match those of Fitting Room, as do {listed(checked, len(checked))}."
        loose = f" These columns leave room for rounding errors of {self.tolerance:g} of each figure."
        return verdict + loose if self.tested and self.tolerance > 1e-4 else verdict
