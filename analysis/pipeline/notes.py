"""What a reader must be told beside a model's tables."""

from analysis.building.circularity import circular_notes
from analysis.diagnostics.dispersion import overdispersion_of
from analysis.diagnostics.separation import separation_of
from analysis.grammar.expression import columns_in, display_name
from analysis.lags import has_lagged_response
from analysis.pipeline.families import LinearProbability
from analysis.pipeline.features import Feature
from analysis.pipeline.fixed_effects import fixed_effects
from analysis.pipeline.outcome import event_text
from analysis.pipeline.result import Result
from analysis.preparation.words import preparation_list
from analysis.wording.phrases import cases_text, listed


def errors_notes(fit: Result) -> list[str]:
    """What kind its standard errors are, unless they are classical, and how far to trust them."""
    covariance = fit.spec.covariance
    if not covariance.robust:
        return []
    notes = [f"Standard errors are {covariance.description(fit)}.", *covariance.cautions(fit)]
    if nested := [term.name for term in covariance.unjudged(fit) if term]:
        notes.append(f"Nested in the clusters, so without standard errors: {listed(nested)}.")
    return notes


def method_text(fit: Result) -> str:
    """With the event, where there is one."""
    event = fit.sample.yes_or_no and fit.family.link != "log"
    return fit.family.name + (f" of {event_text(fit.sample.outcome)}" if event else "")


def sample_notes(fit: Result) -> list[str]:
    """For the command line. The page and the reports have places of their own for these."""
    notes = [f"{column}: {done}" for column, done in preparation_list(fit.spec, fit.dataset)]
    notes += [f"{cases_text(len(loss.rows))} {loss.cause}." for loss in fit.sample.losses]
    if fit.supports(Feature.DEVIANCE):
        notes.insert(0, f"{method_text(fit)}.")
    return [*notes, f"Weighted by {display_name(fit.spec.weights)}."] if fit.spec.weights else notes


def _family_notes(fit: Result, brief: bool) -> list[str]:
    notes = []
    if isinstance(fit.family, LinearProbability):
        notes += [] if brief else [f"{method_text(fit)}."]
        if beyond := int(((fit.per_case.fitted < 0) | (fit.per_case.fitted > 1)).sum()):
            notes.append(f"It gives {cases_text(beyond)} a probability outside 0 to 1.")
    if fit.spec.offsets and fit.supports(Feature.SUMS_OF_SQUARES):
        notes.append("R², F and the sums of squares are those of the response less the offset.")
    if not brief and (found := overdispersion_of(fit)):
        notes.append(f"{found.headline} {found.evidence} Use {found.remedy.method}.")
    if any(row.case and row.infinite for row in fit.unabsorbed):
        notes.append("A flagged case with no estimate is fitted exactly by an infinite one.")
    return notes


def _undefined_notes(fit: Result) -> list[str]:
    """Coefficients that lack an estimate for one reason share a note."""
    names: dict[str | None, list[str]] = {}
    for row in fit.unabsorbed:
        if row.estimate is None and not row.infinite:
            names.setdefault(row.why_undefined, []).append(row.name)
    notes = [f"{listed(own, 5)}: {why}" for why, own in list(names.items())[:5]]
    rest = sum(map(len, list(names.values())[5:]))
    return [*notes, f"{rest:,} more coefficients are not estimable."] if rest else notes


def model_notes(fit: Result, brief: bool = False) -> list[str]:
    """`brief` leaves out what the page says above its tables."""
    spec, notes = fit.spec, circular_notes(fit.spec)
    if separation := separation_of(fit):
        notes.append(f"{separation.headline} {separation.cases}" if brief else separation.text)
    elif fit.model.why_untestable:
        notes.append(fit.model.why_untestable)
    notes += _family_notes(fit, brief)
    notes += _undefined_notes(fit)
    if unused := len(spec.flagged) - len(fit.sample.flagged):
        notes.append(f"{cases_text(unused)} flagged but not in this fit, so without an indicator.")
    if not spec.intercept and fit.supports(Feature.SUMS_OF_SQUARES):
        notes.append("With no intercept, R² and F measure variation about zero, not about the mean.")
    notes += errors_notes(fit)
    if fit.dataset.panel and has_lagged_response(spec) and fixed_effects(spec, fit.encoding):
        notes.append(
            "With fixed effects, a lagged response has a biased coefficient unless the series are long."
        )
    if spec.alternative != "two-sided":
        notes.append(
            f"p-values are one-sided, for a coefficient {spec.alternative} than 0; intervals are two-sided."
        )
    if spec.coding == "sum" and fit.encoding.levels:
        notes.append("Sum coding: a level is compared with the mean of the levels, not with a baseline.")
    dates = [
        display_name(variable) for variable, column in fit.sample.variables.items() if column.kind == "date"
    ]
    if dates:
        notes.append(f"Dates ({', '.join(dates)}) count in days since 1 January 1970.")
    if skipped := _text_left_out(fit):
        notes.append(f"Left out as text: {listed(skipped, 8)}.")
    return notes


def _text_left_out(fit: Result) -> list[str]:
    """The text columns, where the model has all the others, as after `y ~ .`."""
    variables = filter(None, (fit.spec.response, fit.spec.weights, *fit.spec.predictors))
    used = {fit.dataset.label, *(name for variable in variables for name in columns_in(variable))}
    rest = [column for name, column in fit.dataset.columns.items() if name not in used]
    return [column.name for column in rest] if all(column.kind == "text" for column in rest) else []
