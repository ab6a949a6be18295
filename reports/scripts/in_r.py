"""The R script, in base R."""

from functools import cached_property
from typing import ClassVar

from analysis.grammar.expression import Expression
from analysis.pipeline.encoding import DesignColumn
from analysis.pipeline.records import Coefficient
from reports.scripts.data_file import DATA_FILE
from reports.scripts.translation import Script, rounding, string_literal, wrapped

ROBUST = """\
# HC3 standard errors. A case with leverage 1 adds nothing to them, and its own indicator has none.
X <- qr.X(model$qr)
slack <- 1 - hat(model$qr)
errors <- ifelse(slack > 1e-10, weighted.residuals(model) / slack, 0)
robust <- sqrt(rowSums((chol2inv(qr.R(model$qr)) %*% t(X * errors))^2))
robust[startsWith(names(coef(model)), "as.numeric(case == ")] <- NA
t <- coef(model) / robust
printCoefmat(cbind(Estimate = coef(model), HC3 = robust, t, p = 2 * pt(-abs(t), df.residual(model))),
             has.Pvalue = TRUE)"""


class RScript(Script):
    SPELLINGS: ClassVar[dict[str, str]] = {
        "column": "{}",
        "list": "c({})",
        "cases": "case %in% {}",
        "as number": "as.numeric({})",
        "always": "case > 0",
        "never": "case < 0",
        "^": "{}^{}",
        "negative": "-{}",
        "and": "{} & {}",
        "or": "{} | {}",
        "not": "!{}",
    }
    HELPERS: ClassVar[dict[str, str]] = {
        "finite": "# What cannot be computed, such as the log of 0, counts as missing.\n"
        "finite <- function(values) replace(values, !is.finite(values), NA)",
        "among": "among <- function(values, choices) replace(values %in% choices, is.na(values), NA)",
        "merged": "# The levels become one, under the name of the first.\n"
        "merged <- function(values, levels) replace(values, values %in% levels, levels[1])",
    }

    def text(self) -> str:
        preparation = self._preparation()
        parts = [[*self.preamble(), f"# Run it in the folder that holds {DATA_FILE}."], self.definitions()]
        parts += [self._reading(), preparation, self._fitting(), self._check()]
        return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"

    @cached_property
    def written_out(self) -> bool:
        """lm refuses a factor of one level, and might drop other aliased columns than we did."""
        single = any(len(levels) < 2 for levels in self.fit.encoding.levels.values())
        return single or len(self.estimated) < len(self.fit.encoding.columns)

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
        if self.written_out:  # Otherwise lm sees every variable, and drops incomplete cases itself.
            needed = dict.fromkeys(self.variable(variable) for variable in self.variables)
            lines.append(f"data <- subset(data, complete.cases({wrapped(needed)}))")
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
        assert self.spec.response
        if self.written_out:
            codes = [self.product(column) for column in self.estimated if column.term]
            # The 1 * makes a condition a number, which lm would otherwise take for a factor.
            codes = [
                code if code.isidentifier() or code.startswith("(1 *") else f"1 * {code}" for code in codes
            ]
            terms = [code if code.isidentifier() else f"I({code})" for code in codes]
        else:
            terms = [":".join(map(self.variable, term.variables)) for term in self.spec.terms]
        terms = ["0"] * (not self.spec.intercept) + terms
        terms += [f"as.numeric(case == {row.case})" for row in self.flags]
        formula = f"{self.variable(self.spec.response)} ~ {wrapped(terms or ['1'], joint=' +')}"
        options = ["data"]
        if self.spec.weights:
            options.append(f"weights = {self.variable(self.spec.weights)}")
        if self.spec.coding == "sum" and self.fit.encoding.levels and not self.written_out:
            summed = wrapped(
                f'{self.variable(variable)} = "contr.sum"' for variable in self.fit.encoding.levels
            )
            options.append(f"contrasts = list({summed})")
        return [
            *self.remarks(),
            *["# Each flagged case has an indicator of its own."] * bool(self.flags),
            "# The small tol keeps lm from dropping a predictor that lies far from zero.",
            f"model <- lm({formula},\n  {', '.join(options)}, tol = 1e-12)",
            ROBUST if self.spec.covariance.robust else "print(summary(model))",
        ]

    def _in_order(self) -> list[Coefficient]:
        """lm puts interactions last; within one, the variable first in the formula varies fastest."""
        if self.written_out:
            return [*self.estimated.values(), *self.flags]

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

    def _check(self) -> list[str]:
        rows = self._in_order()
        lines = [
            f"  {row.estimate!r}{',' * (place < len(rows))}".ljust(27) + f"# {string_literal(row.name)}"
            for place, row in enumerate(rows, 1)
        ]
        return [
            "expected <- c(",
            *lines,
            ")",
            f"stopifnot(nobs(model) == {self.fit.model.n}, length(coef(model)) == length(expected))",
            f"stopifnot(abs(coef(model) - expected) <= 1e-6 * abs(expected) + {rounding(rows)})",
            'cat("The coefficients match those of Fitting Room.\\n")',
        ]
