"""The account of the looking behind a model, in sentences."""

from analysis.wording.formats import number
from analysis.wording.phrases import cases_text
from workspace.history.models_tried import ModelsTried


def models_text(count: int) -> str:
    return "1 model" if count == 1 else f"{number(count, 1) if count < 1e9 else number(count)} models"


def short_count(count: int) -> str:
    if 1e6 <= count < 1e9:
        return f"{count / 1e6:.0f}M"
    return number(count, 1)


def count_sentence(account: ModelsTried) -> str:
    if not account.by_search:
        return f"{models_text(account.by_hand)} looked at, by hand; no search has been run."
    return (
        f"{models_text(account.by_hand)} looked at by hand, and {models_text(account.by_search)} by search."
    )


def holdout_sentences(account: ModelsTried) -> list[str]:
    holdout = account.holdout
    if holdout is None:
        return ["No cases are held out."]
    sentences = [f"Held out of every fit, plot and table: {cases_text(account.held_cases)} {holdout.split}."]
    sentences.append(
        "Models have been scored on them, so they are no fair test of a later choice."
        if holdout.spent
        else "No model has been scored on them."
    )
    if holdout.fitted_before:
        sentences.append("Models had already been fitted to them, so scores on them may be too kind.")
    return sentences


def account_sentences(account: ModelsTried) -> list[str]:
    return [count_sentence(account), *holdout_sentences(account)]
