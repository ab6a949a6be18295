"""The Python script. It writes each column of the design out, so no formula text is ever evaluated."""

from typing import ClassVar

from reports.scripts.data_file import DATA_FILE
from reports.scripts.translation import Script, rounding, string_literal, wrapped


class PythonScript(Script):
    SPELLINGS: ClassVar[dict[str, str]] = {
        "column": 'data["{}"]',
        "list": "[{}]",
        "cases": 'data["case"].isin({})',
        "as number": '({}).astype("Float64")',
        "always": '(data["case"] > 0)',
        "never": '(data["case"] < 0)',
        "^": "{} ** {}",
        "negative": "-{}",
        "and": "{} & {}",
        "or": "{} | {}",
        "not": "~{}",
        "is.na": "{}.isna()",
        **{name: f"np.{name}({{}})" for name in ("log", "log10", "log2", "exp", "sqrt", "abs")},
    }
    HELPERS: ClassVar[dict[str, str]] = {
        "finite": '''\
def finite(values):
    """What cannot be computed, such as the log of 0, counts as missing."""
    return values.where(np.isfinite(values.astype(float)))''',
        "among": """\
def among(values, choices):
    return values.isin(choices).astype("boolean").mask(values.isna())""",
        "merged": '''\
def merged(values, levels):
    """The levels become one, under the name of the first."""
    return values.mask(values.isin(levels), levels[0])''',
    }

    def text(self) -> str:
        preparation = self._preparation()
        imports = ["from pathlib import Path", "", "import numpy as np", "import pandas as pd"]
        imports += ["import statsmodels.api as sm", *(f"\n\n{text}" for text in self.definitions())]
        imports += [""] * bool(self.helpers)
        parts = [self.preamble(), imports, self._reading(), preparation, self._fitting(), self._check()]
        return "\n\n".join("\n".join(lines) for lines in parts) + "\n"

    def _reading(self) -> list[str]:
        kinds = (
            f'"{name}": "{"string[python]" if self.is_words(column) else "Float64"}"'
            for column, name in self.columns.items()
        )
        return [
            "# With these types, a comparison with a missing value is missing too.",
            f"kinds = {{{wrapped(kinds, ' ' * 9)}}}",
            f'file = Path(__file__).with_name("{DATA_FILE}")',
            'data = pd.read_csv(file, dtype=kinds, keep_default_na=False, na_values=[""])',
        ]

    def _preparation(self) -> list[str]:
        lines = self.assigned('data["{}"] = {}')
        if self.spec.filter:
            lines.append(f"# The filter: {string_literal(str(self.spec.filter))}")
            lines.append(f"data = data[{self.truth(self.spec.filter)}]")
        if self.spec.omitted:
            lines.append(f"data = data[~{self.among_cases(self.spec.omitted)}]  # Omitted.")
        needed = dict.fromkeys(string_literal(self.names[variable]) for variable in self.variables)
        lines.append(f"data = data.dropna(subset=[{wrapped(needed)}])")
        if self.spec.weights:
            lines.append(f"data = data[{self.variable(self.spec.weights)} > 0]")
        return lines

    def _fitting(self) -> list[str]:
        assert self.spec.response
        codes = [f"{self.product(column) if column.term else 1}," for column in self.estimated]
        codes += [f'data["case"] == {row.case},  # Flagged.' for row in self.flags]
        lines = [
            *self.remarks(),
            "X = pd.DataFrame({",
            *(f"    {name}: {code}" for name, code in zip(self._expected(), codes, strict=True)),
            "}, index=data.index).astype(float)",
            f"y = {self.variable(self.spec.response)}.astype(float)",
        ]
        if self.spec.weights:
            lines.append(f"weights = {self.variable(self.spec.weights)}.astype(float)")
        method = "sm.WLS(y{0}, X{1}, weights{0})" if self.spec.weights else "sm.OLS(y{0}, X{1})"
        robust = ', cov_type="HC3", use_t=True' * (self.spec.covariance.robust)
        alpha = f"alpha={1 - self.spec.confidence:.6g}" * (self.spec.confidence != 0.95)
        apart = bool(robust and self.flags)
        lines.append(f'model = {method.format("", "")}.fit(method="qr"{robust * (not apart)})')
        if apart:
            rest = method.format("[rest]", f"[rest].iloc[:, :{len(self.estimated)}]")
            lines += [
                "# A flagged case is fitted exactly, so robust standard errors come from the rest.",
                f"rest = ~{self.among_cases(row.case or 0 for row in self.flags)}",
                f'robust = {rest}.fit(method="qr"{robust})',
            ]
        return [*lines, f"print({'robust' if apart else 'model'}.summary({alpha}))"]

    def _expected(self) -> dict[str, float | None]:
        """By quoted name. A column may be called "Intercept", so a repeated name gets a prime."""
        expected: dict[str, float | None] = {}
        for row in (*self.estimated.values(), *self.flags):
            name = row.name
            while string_literal(name) in expected:
                name += "'"
            expected[string_literal(name)] = row.estimate
        return expected

    def _check(self) -> list[str]:
        tolerance = rounding([*self.estimated.values(), *self.flags])
        return [
            "expected = pd.Series({",
            *(f"    {name}: {estimate!r}," for name, estimate in self._expected().items()),
            "})",
            f"np.testing.assert_equal(len(data), {self.fit.model.n})",
            f"np.testing.assert_allclose(model.params, expected, rtol=1e-6, atol={tolerance})",
            'print("The coefficients match those of Fitting Room.")',
        ]
