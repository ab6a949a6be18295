"""The Python script. It writes each column of the design out, so no formula text is ever evaluated."""

from typing import ClassVar

from analysis.diagnostics.conditioning import condition_number
from analysis.pipeline.glm_families import GeneralizedLinear
from reports.scripts.data_file import DATA_FILE
from reports.scripts.script import Script
from reports.scripts.translation import bracketed, string_literal, wrapped

BASIS = """\
# statsmodels would take these columns for duplicates: they differ greatly in size, or lie far from zero.
# So it is given an orthonormal basis of them, and `back` turns its coefficients into theirs.
X, R = np.linalg.qr(columns)
back = np.linalg.inv(R)"""
TESTS = """\
table["SE"] = np.sqrt(np.diag(covariance).clip(0))
{untested}table["{statistic}"] = t = table["Estimate"] / table["SE"]
table["p"] = {tail}
margin = stats.t.ppf((1 + {confidence}) / 2, df) * table["SE"]
table["Low"], table["High"] = table["Estimate"] - margin, table["Estimate"] + margin"""
WALD = """\
tested = [{}]
block, ratios = np.asarray(covariance)[np.ix_(tested, tested)], t.to_numpy()[tested]
correlation = block / np.sqrt(np.outer(block.diagonal(), block.diagonal()))
wald = ratios @ np.linalg.solve(correlation, ratios) / len(tested)"""
UNTESTED = """table.loc[ours["SE"].isna(), "SE"] = np.nan  # No residual speaks of their error.\n"""
CHECK = """\
def check(name, found, ours, slack):
    if not np.all(abs(found - ours) <= slack):
        raise FAILURE(f"{name}: this script finds\\n{found}\\nwhere Fitting Room has\\n{ours}")"""
# statsmodels solves by a pseudo-inverse, which loses about as many digits as the condition number has.
MAX_CONDITION = 1e6


class PythonScript(Script):
    LANGUAGE = "python"
    # What a notebook does otherwise.
    FILE = f'Path(__file__).with_name("{DATA_FILE}")'
    FILE_IMPORT = "from pathlib import Path"
    FAILURE = "SystemExit"
    SHOWING = 'print(table.to_string(float_format="{:.6g}".format))'
    PATTERNS: ClassVar[dict[str, str]] = {
        "column": 'data["{}"]',
        "of data": 'data["{}"]',
        "list": "[{}]",
        "count": "len({})",
        "missing": "None",
        "infinity": "np.inf",
        "minus infinity": "-np.inf",
        "correct": 'data.loc[data["case"] == {1}, "{0}"] = {2}',
        "make missing": 'data.loc[data["{0}"].isin({1}), "{0}"] = None',
        "beside": "{}, {}",
        "parts": 'data = with_parts(data, "{}", {})',
        "part": 'data["{}.{}"]',
        "month": "calendar({}).month - 1",
        "quotient": "{} // {}",
        "place in series": 'data.groupby(".series").cumcount() + data["{}"] - data.index',
        "only in series": '({}).mask(data[".series"].isna())',
        "as number": '({}).astype("Float64")',
        "always": '(data["case"] > 0)',
        "never": '(data["case"] < 0)',
        "two-sided": "2 * stats.t.sf(abs(t), df)",
        "greater": "stats.t.sf(t, df)  # One-sided.",
        "less": "stats.t.cdf(t, df)  # One-sided.",
    }
    PARTS = '''\
def with_parts(data, name, *parts):
    """A variable of several columns: name.1, name.2 and so on. The first also has its plain name."""
    table = pd.concat(parts, axis=1).astype(float)
    table.columns = [f"{name}.{place + 1}" for place in range(table.shape[1])]
    return data.join(table).assign(**{name: table[f"{name}.1"]})'''
    FINITE = '''\
def finite(values):
    """What cannot be computed, such as the log of 0, counts as missing."""
    return values.where(np.isfinite(values.astype(float)))'''

    def text(self) -> str:
        return "\n\n".join("\n".join(lines) for lines in self.sections()) + "\n"

    def sections(self) -> list[list[str]]:
        body = [self._reading(), self._preparation(), self._ours(), self._fitting(), self._check()]
        imports = [self.FILE_IMPORT, "", "import numpy as np", "import pandas as pd"]
        imports += ["import statsmodels.api as sm", "from scipy import stats"]
        check = CHECK.replace("FAILURE", self.FAILURE)
        imports += [*(f"\n\n{text}" for text in (*self.definitions, check)), ""]
        return [self.preamble(), imports, *body]

    def _reading(self) -> list[str]:
        kinds = (
            f'"{name}": "{"string[python]" if self.is_words(column) else "Float64"}"'
            for column, name in self.columns.items()
        )
        return [
            "# With these types, a comparison with a missing value is missing too.",
            f"kinds = {{{wrapped(kinds, ' ' * 9)}}}",
            f"file = {self.FILE}",
            'data = pd.read_csv(file, dtype=kinds, keep_default_na=False, na_values=[""])',
        ]

    def _preparation(self) -> list[str]:
        lines = self.assigned('data["{}"] = {}')
        if self.spec.filter:
            lines.append(f"# The filter: {string_literal(str(self.spec.filter))}")
            lines.append(f"data = data[{self.truth(self.spec.filter)}]")
        if self.spec.omitted:
            lines.append(f"data = data[~{self.among_cases(self.spec.omitted)}]  # Omitted.")
        needed = (string_literal(self.names[variable]) for variable in self.variables)
        lines.append(f"data = data.dropna(subset=[{wrapped(needed)}])")
        if self.spec.weights:
            lines.append(f"data = data[{self.variable(self.spec.weights)} > 0]")
        return lines

    def _fitting(self) -> list[str]:
        codes = [f"{self.product(column) if column.term else 1}," for column in self.estimated]
        codes += [f'data["case"] == {row.case},  # Flagged.' for row in self.flags]
        as_basis = condition_number(self.fit) > MAX_CONDITION
        weights = (
            f"{self.variable(self.spec.weights)}.astype(float)" if self.spec.weights else "np.ones(len(y))"
        )
        offset = f"{bracketed(' + '.join(self.offsets()))}.astype(float)" if self.offsets() else None
        lines = [
            *self.remarks(),
            f"{'columns' if as_basis else 'X'} = pd.DataFrame({{",
            *(f"    {name}: {code}" for name, code in zip(self._names(), codes, strict=True)),
            "}, index=data.index).astype(float)",
            *([BASIS] if as_basis else []),
            f"y = {bracketed(self.response())}.astype(float)",
            self.written(self.spec.family.spelling).format(
                weights=weights, offset=offset, intercept=self.spec.intercept
            ),
            "",
            f'table = pd.DataFrame({{"Estimate": {"back @ " if as_basis else ""}model.params}}, ours.index)',
        ]
        if self.infinite:
            lines.append('table.loc[ours["Estimate"].isna(), "Estimate"] = np.nan')
        if isinstance(family := self.spec.family, GeneralizedLinear):
            lines.append(f'table["{family.ratio.capitalize()}"] = np.exp(table["Estimate"])')
        if self.tested:
            lines += self.covariance()
            if as_basis:
                lines.append("covariance = back @ np.asarray(covariance) @ back.T")
            lines += [self.tests(TESTS, UNTESTED), *self.wald(WALD, 0)]
        return [*lines, self.SHOWING]

    def _names(self) -> list[str]:
        """Quoted. A column may be called "Intercept", so a repeated name gets a prime."""
        names: dict[str, None] = {}
        for row in self.rows:
            name = row.name
            while string_literal(name) in names:
                name += "'"
            names[string_literal(name)] = None
        return list(names)

    def _ours(self) -> list[str]:
        rows = zip(self._names(), map(self.expected, self.rows), strict=True)
        return [
            "# What Fitting Room found, and how far rounding may take an estimate from that.",
            "ours = pd.DataFrame.from_dict({",
            *(f"    {name}: [{', '.join(figures)}]," for name, figures in rows),
            '}, "index", float, ["Estimate", "SE", "Slack"])',
        ]

    def _check(self) -> list[str]:
        lines = [
            "for name, found, expected, slack in [",
            *(
                f'    ("{name}", {code}, {ours!r}, {slack}),'
                for name, (code, ours, slack) in self.figures().items()
            ),
            "]:",
            '    print(f"{name} = {found:.8g}")',
            "    check(name, found, expected, slack)",
            'known = ours.dropna(subset="Estimate")',
            'check("Estimates", table["Estimate"][known.index], known["Estimate"], known["Slack"])',
        ]
        if self.tested:
            lines += [
                'errors = ours["SE"].dropna()',
                f'check("Standard errors", table["SE"][errors.index], errors, {self.tolerance:g} * errors)',
            ]
        return [*lines, f'print("{self.verdict()}")']
