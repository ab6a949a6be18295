"""The R script, in base R."""

from typing import ClassVar

from propcache import cached_property

from analysis.grammar.expression import Expression
from analysis.pipeline.encoding import DesignColumn
from analysis.pipeline.glm_families import GeneralizedLinear
from analysis.pipeline.records import Coefficient
from reports.scripts.data_file import DATA_FILE
from reports.scripts.script import Script
from reports.scripts.translation import string_literal, wrapped

TESTS = """\
table$SE <- sqrt(diag(covariance))
{untested}table${statistic} <- t <- table$Estimate / table$SE
table$p <- {tail}
margin <- qt((1 + {confidence}) / 2, df) * table$SE
table$Low <- table$Estimate - margin
table$High <- table$Estimate + margin"""
WALD = """\
tested <- c({})
correlation <- cov2cor(covariance[tested, tested, drop = FALSE])
wald <- sum(t[tested] * solve(correlation, t[tested])) / length(tested)"""
UNTESTED = 'table$SE[is.na(ours[, "SE"])] <- NA  # No residual speaks of their error.\n'
CHECK = """\
check <- function(name, found, ours, slack) {
  if (length(found) != length(ours) || !isTRUE(all(abs(found - ours) <= slack)))
    stop(name, ": this script finds ", toString(found), " where Fitting Room has ", toString(ours))
}
report <- function(name, found, ours, slack) {
  cat(sprintf("%s = %.8g\\n", name, found))
  check(name, found, ours, slack)
}"""


class RScript(Script):
    LANGUAGE = "r"
    PATTERNS: ClassVar[dict[str, str]] = {
        "column": "{}",
        "of data": "data${}",
        "list": "c({})",
        "count": "length({})",
        "missing": "NA",
        "infinity": "Inf",
        "minus infinity": "-Inf",
        "correct": "data${}[data$case == {}] <- {}",
        "make missing": "data${0}[data${0} %in% {1}] <- NA",
        "beside": "cbind({}, missing = {})",
        "parts": "data${} <- with(data, {})",
        "part": "{}[, {}]",
        "month": "calendar({})$mon",
        "quotient": "{} %/% {}",
        "place in series": "ave({0}, .series, FUN = seq_along) + {0} - seq_along({0})",
        "only in series": "replace({}, is.na(.series), NA)",
        "as number": "as.numeric({})",
        "always": "case > 0",
        "never": "case < 0",
        "two-sided": "2 * pt(-abs(t), df)",
        "greater": "pt(-t, df)  # One-sided.",
        "less": "pt(t, df)  # One-sided.",
    }
    FINITE = (
        "# What cannot be computed, such as the log of 0, counts as missing.\n"
        "finite <- function(values) replace(values, !is.finite(values), NA)"
    )

    def text(self) -> str:
        body = [self._reading(), self._preparation(), self._ours(), self._fitting(), self._check()]
        opening = [*self.preamble(), f"# Run it in the folder that holds {DATA_FILE}."]
        return (
            "\n\n".join("\n".join(lines) for lines in [opening, [*self.definitions, CHECK], *body] if lines)
            + "\n"
        )

    @cached_property
    def written_out(self) -> bool:
        """lm refuses a factor of one level, and might drop other aliased columns than we did."""
        single = any(len(levels) < 2 for levels in self.fit.encoding.levels.values())
        variables = self.fit.sample.variables
        partial = any(len(own) < len(variables[v].parts or ()) for v, own in self.fit.encoding.parts.items())
        return single or partial or len(self.estimated) < len(self.fit.encoding.columns)

    def _reading(self) -> list[str]:
        kinds = wrapped(
            f'{name} = "{"character" if self.is_words(column) else "numeric"}"'
            for column, name in self.columns.items()
        )
        return [
            f'data <- read.csv("{DATA_FILE}", encoding = "UTF-8", na.strings = "",',
            f"  colClasses = c({kinds}))",
        ]

    def _preparation(self) -> list[str]:
        lines = self.assigned("data${} <- with(data, {})")
        if self.spec.filter:
            lines.append(f"# The filter: {string_literal(str(self.spec.filter))}")
            lines.append(f"data <- subset(data, {self.truth(self.spec.filter)})")
        if self.spec.omitted:
            lines.append(f"data <- subset(data, !{self.among_cases(self.spec.omitted)})  # Omitted.")
        lines.append(f"data <- subset(data, complete.cases({wrapped(map(self.variable, self.variables))}))")
        if self.spec.weights:
            lines.append(f"data <- subset(data, {self.variable(self.spec.weights)} > 0)")
        for variable in () if self.written_out else self.fit.encoding.levels:
            name = self.variable(variable)
            levels = self.values(self.level(variable, level) for level in self._levels(variable))
            lines.append(f"data${name} <- factor(data${name}, levels = {levels})")
        return lines

    def _levels(self, variable: Expression) -> list[str]:
        """R's baseline is the first level, or under sum coding the last."""
        baseline = self.fit.encoding.baselines[variable]
        others = [level for level in self.fit.encoding.levels[variable] if level != baseline]
        return [*others, baseline] if self.spec.coding == "sum" else [baseline, *others]

    def _fitting(self) -> list[str]:
        if self.written_out:
            codes = [self.product(column) for column in self.estimated if column.term]
            # The 1 * makes a condition a number, which lm would otherwise take for a factor.
            codes = [
                code if code.isidentifier() or code.startswith("(1 *") else f"1 * {code}" for code in codes
            ]
            terms = [code if code.isidentifier() else f"I({code})" for code in codes]
        else:
            terms = [":".join(map(self.variable, term.variables)) for term in self.spec.terms]
        terms = terms if self.spec.intercept else ["0", *terms]
        terms += [f"as.numeric(case == {row.case})" for row in self.flags]
        terms += [f"offset({offset})" for offset in self.offsets()]
        formula = f"{self.response()} ~ {wrapped(terms or ['1'], joint=' +')}"
        options = ["data"]
        if self.spec.weights:
            options.append(f"weights = {self.variable(self.spec.weights)}")
        if self.spec.coding == "sum" and self.fit.encoding.levels and not self.written_out:
            summed = wrapped(
                f'{self.variable(variable)} = "contr.sum"' for variable in self.fit.encoding.levels
            )
            options.append(f"contrasts = list({summed})")
        lines = [
            *self.remarks(),
            *(["# Each flagged case has an indicator of its own."] if self.flags else []),
            self.written(self.spec.family.spelling).format(formula=formula, options=", ".join(options)),
            "",
            "table <- data.frame(Estimate = coef(model))",
        ]
        if self.infinite:
            lines.append('table$Estimate[is.na(ours[, "Estimate"])] <- NA')
        if isinstance(family := self.spec.family, GeneralizedLinear):
            lines.append(f'table[["{family.ratio.capitalize()}"]] <- exp(table$Estimate)')
        if self.tested:
            lines += [*self.covariance(), self.tests(TESTS, UNTESTED), *self.wald(WALD, 1)]
        return [*lines, "print(table, digits = 6)"]

    def printed_rows(self) -> list[Coefficient]:
        """lm puts interactions last; within one, the variable first in the formula varies fastest."""
        if self.written_out:
            return self.rows

        def place(column: DesignColumn) -> list[int]:
            if not column.term:
                return []
            levels = dict(zip(column.term.variables, column.levels, strict=True))
            slowest_first = sorted(levels, key=self.spec.predictors.index, reverse=True)
            within = [orders[variable][levels[variable]] for variable in slowest_first if variable in orders]
            return [self.fit.encoding.spans[column.term].start, *within]

        orders: dict[Expression, dict[str | None, int]] = {
            variable: {level: at for at, level in enumerate(self._levels(variable))}
            for variable in self.fit.encoding.levels
        }
        rows = [self.estimated[column] for column in sorted(self.estimated, key=place)]
        mains = sum(not row.term or len(row.term.variables) == 1 for row in rows)
        return [*rows[:mains], *self.flags, *rows[mains:]]

    def _ours(self) -> list[str]:
        lines = [
            "# What Fitting Room found, and how far rounding may take an estimate from that.",
            "ours <- rbind(",
        ]
        for row in self.printed_rows():
            lines.append(f"  c({', '.join(self.expected(row))}),  # {string_literal(row.name)}")
        return [*lines, "  deparse.level = 0)", 'colnames(ours) <- c("Estimate", "SE", "Slack")']

    def _check(self) -> list[str]:
        lines = [
            f'report("{name}", {code}, {ours!r}, {slack})'
            for name, (code, ours, slack) in self.figures().items()
        ]
        lines += [
            'known <- !is.na(ours[, "Estimate"])',
            'check("Estimates", table$Estimate[known], ours[known, "Estimate"], ours[known, "Slack"])',
        ]
        if self.tested:
            lines += [
                'errors <- na.omit(ours[, "SE"])',
                f'check("Standard errors", na.omit(table$SE), errors, {self.tolerance:g} * errors)',
            ]
        return [*lines, f'cat("{self.verdict()}\\n")']
