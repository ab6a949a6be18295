"""Steps, models and hold-outs as release 0.1 stored them, turned into today's JSON.

The database's migration and the opening of an old file share it. It knows no class of the product, so that
it goes on doing the same however those change.
"""

import re
from typing import Any

Json = dict[str, Any]

METHODS = {"Best subsets": "subsets", "Forward": "forward", "Backward": "backward", "Stepwise": "stepwise"}
SEARCH = re.compile(
    rf"Search: .* \(({'|'.join(METHODS)}) by (AIC|BIC|p)(?:-value, alpha (\S+))?\)", re.DOTALL
)
GROUP = re.compile(r"\+ One indicator for ([\d,]+) cases?")
LAPSE = re.compile(r"With (the new|earlier) data: (.*)")


def upgraded_model(old: Json) -> Json:
    reasons: dict[str, list[int]] = {}
    for case, text in old["reasons"]:
        reasons.setdefault(text, []).append(case)
    return {name: value for name, value in old.items() if name != "standard_errors"} | {
        "terms": [{"variables": variables} for variables in old["terms"]],
        "reasons": [{"text": text, "cases": sorted(cases)} for text, cases in reasons.items()],
        "baselines": [{"category": category, "level": level} for category, level in old["baselines"]],
        "covariance": {"key": old["standard_errors"]},
    }


def upgraded_step(old: Json) -> Json:
    """Its figures, origin, lapses and note. A search or a replay had left its mark only in their words."""
    origin: Json = {"words": old["change"]}
    if search := SEARCH.fullmatch(old["change"]):
        method, criterion, alpha = search.groups("0.05")
        # Six digits of an alpha just under 1 read as 1, which no rule may have.
        rule = {
            "method": METHODS[method],
            "criterion": criterion.lower(),
            "alpha": min(float(alpha), 0.999999),
        }
        origin["search"] = rule
    elif group := GROUP.fullmatch(old["change"]):
        origin["grouped"] = int(group[1].replace(",", ""))
    lines = [(line, LAPSE.fullmatch(line)) for line in old["note"].split("\n")]
    return {
        "figures": {name: old[name] for name in ("n", "adj_r_squared", "sigma")},
        "origin": origin,
        "lapses": [{"cause": lapse[2], "earlier": lapse[1] == "earlier"} for _, lapse in lines if lapse],
        "note": "\n".join(line for line, lapse in lines if not lapse),
    }


def upgraded_search(old: Json, models: dict[int, Json], made: float, noise: Json | None) -> Json | None:
    """It held a whole model, and now names the step that it was run on. `models` are in the old form."""
    searched = old["stored_spec"] | {"terms": None}
    steps = [number for number, model in models.items() if model | {"terms": None} == searched]
    record = {name: old[name] for name in ("forced", "rule", "findings")}
    record["terms"] = upgraded_model(old["stored_spec"])["terms"]
    return {"made": made, "step": min(steps), "record": record, "noise": noise} if steps else None


def upgraded_manifest(old: Json) -> Json:
    steps = [step | upgraded_step(step) for step in old["steps"]]
    moved = ("change", "n", "adj_r_squared", "sigma")
    return old | {
        "version": 2,
        "tip": old["step"],
        "steps": [{name: value for name, value in step.items() if name not in moved} for step in steps],
        "models": list(map(upgraded_model, old["models"])),
        "documents": [],
    }
