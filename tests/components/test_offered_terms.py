"""What the picker, the search and "Add a term" offer."""

import pandas as pd
import pytest

from tests.builders import EDGE_CASES
from tests.components.window import nodes

HOUSES = pd.DataFrame({"price": EDGE_CASES["y"], "area": EDGE_CASES["x"], "rooms": EDGE_CASES["z"]})


def controls(page, place, **options):
    """The properties of each field in one callback's output."""
    shown = page.opened(**options).redraw().shown[f"{place}.children"]
    return [own for kind, own, _ in nodes(shown) if kind in ("select", "input", "checklist")]


@pytest.mark.parametrize("response", ["log(price)", "I(price/rooms)"])
def test_the_picker_and_the_search_never_offer_the_response(open_page, response):
    page = open_page(HOUSES, f"{response} ~ area")
    offered = str(controls(page, "predictors"))
    assert ("rooms" in offered, "price" in offered) == (True, False)
    assert page.send("AddTerms", terms="sqrt(price)") is None
    offered = str(controls(page, "sheet", tab="Search"))
    assert ("Offer rooms" in offered, "Offer price" in offered, "sqrt" in offered) == (True, False, False)
    assert "sqrt(price) is made from the response" in page.text(tab="Overview")


@pytest.mark.parametrize("kind", ["Interaction", "Power", "Second order", "Indicator"])
def test_no_kind_of_term_offers_the_response(open_page, kind):
    page = open_page(HOUSES, "log(price) ~ area + sqrt(price)")
    offered = str(controls(page, "dialog", dialog="add a term", **{"term.kind": kind}))
    assert ("area" in offered, "price" in offered) == (True, False)


def test_a_derived_term_does_not_start_with_the_response(open_page):
    page = open_page(HOUSES, "log(price) ~ area")
    found = controls(page, "dialog", dialog="add a term", **{"term.kind": "Derived"})
    chosen = {node.get("name"): node.get("value") for node in found}
    assert (chosen["left"], chosen["right"]) == ("area", "rooms")
