"""The Residuals and Collinearity tabs, the findings and the colour menu, by clicks alone."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

PLOTS = [
    "Residuals against",
    "Residuals in order",
    "Spread against level",
    "Normal quantile",
    "Observed against",
]


def first_finding(user):
    return user.page.locator(".findings > .panel > .finding")


def test_a_case_is_selected_in_every_residual_plot(user, server):
    user.example(server, "statecrime").tab("Residuals").click_case(
        "Residuals against", "District of Columbia"
    )
    for plot in PLOTS:
        assert len(user.points(plot)) == 51
        assert user.selected_in(plot) == {"District of Columbia"}
    user.choose("Against", "white (unused)")
    assert len(user.points("Residuals against white")) == 51
    expect(user.page.locator(".conditions")).to_contain_text("Added to the model, white has F")
    user.screenshot("residuals")


def test_a_finding_is_acted_on_and_the_plots_stay_put(user, server):
    user.example(server, "statecrime")
    expect(first_finding(user)).to_contain_text("District of Columbia is an influential outlier")
    place = user.page.locator(".sheet").bounding_box()
    assert "District of Columbia" in user.click("Show").text(".selection")
    user.page.evaluate(
        """() => {
            const sheet = document.querySelector(".tabs");
            window.seen = [];
            new MutationObserver(() => seen.push([
                sheet.getBoundingClientRect().top,
                document.querySelectorAll(".step").length,
                document.querySelector(".findings").textContent,
            ])).observe(document.body, {subtree: true, childList: true, characterData: true});
        }"""
    )
    assert "District of Columbia" in user.click("Flag it").table()
    expect(user.page.locator(".looking")).to_have_count(0)
    seen = user.page.evaluate("seen")
    assert len({top for top, _, _ in seen}) == 1
    assert not [text for _, steps, text in seen if steps == 2 and "District of Columbia" in text]
    assert user.page.locator(".sheet").bounding_box() == place


def test_a_bend_is_shown_coloured_and_straightened(user, server):
    user.example(server, "gapminder")
    first_finding(user).get_by_role("button", name="Show").click()
    user.settle().click("Colour by")
    user.click("continent")
    expect(user.page.locator(".colour-key i")).to_have_count(5)
    assert user.click("Use log(gdpPercap)").formula() == "lifeExp ~ log(gdpPercap) + continent"


def test_lost_cases_a_date_order_and_a_case_that_creates_collinearity(user, server, tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(40, 4)).round(3), columns=["a", "b", "c", "y"])
    table["day"] = pd.date_range("2024-01-01", periods=40)[random.permutation(40)]
    table.loc[6, ["a", "b"]], table.loc[[1, 2], "c"] = 40, np.nan
    table.to_csv(tmp_path / "days.csv", index=False)
    user.upload(server, tmp_path / "days.csv").enter("Formula", "y ~ a + b").tab("Collinearity")
    assert user.page.get_by_role("button", name="Colour by").count() == 0
    assert "Case 7 creates collinearity" in user.text(".remarks")
    assert user.click("Select the case").selected_in("a against the other") == {"Case 7"}
    user.screenshot("collinearity")

    design = np.c_[np.ones(40), table.a, table.b]
    residuals = (table.y - design @ np.linalg.lstsq(design, table.y)[0]).to_numpy()[table.day.argsort()]
    expected = (np.diff(residuals) ** 2).sum() / (residuals**2).sum()
    user.tab("Residuals").choose("Order", "day")
    expect(user.page.locator(".conditions")).to_contain_text(f"Durbin-Watson {expected:.2f}")

    expect(first_finding(user.tick("c"))).to_contain_text("This step lost 2 cases")
    first_finding(user).get_by_role("button", name="Show").click()
    assert "2 cases selected: Case 2, Case 3" in user.settle().text(".selection")
    assert user.click("Drop c").formula() == "y ~ a + b"


def test_perfect_is_an_exact_fit_in_every_panel(user, server, shared_data):
    user.upload(server, shared_data / "textbook" / "perfect.csv").enter("Formula", "y ~ x1 + x2")
    expect(user.page.locator(".findings")).to_contain_text("The fit is exact")
    assert user.tab("Residuals").text(".conditions").count("The fit is exact") == 2
    assert "The fit is exact" in user.tab("Collinearity").text(".remarks")
