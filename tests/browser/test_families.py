"""A logistic and a Poisson model, by clicks alone. Oracle: statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm


def figure(text):
    return float(text.replace("−", "-"))


def test_the_logistic_model_of_mroz_with_a_flagged_case(new_user, server, shared_data):
    file, predictors = shared_data / "work/mroz.csv", ["k5", "k618", "age", "wc", "hc", "lwg", "inc"]
    cases = pd.read_csv(file).assign(y=lambda own: 1 * (own.lfp == "yes"))
    user = new_user(width=1366, height=700).upload(server, file)
    user.choose("Response", "lfp").tick(*predictors)
    assert user.page.get_by_role("combobox", name="Event").input_value() == "yes"

    def assert_ratios(rows):
        twin = sm.formula.logit(f"y ~ {' + '.join(predictors)}", rows).fit(disp=0)
        for name, theirs in (("inc", "inc"), ("k5", "k5"), ("wc[yes]", "wc[T.yes]")):
            estimate, *_, ratio, low, high = map(str.strip, user.table()[name][:7])
            assert figure(estimate) == pytest.approx(twin.params[theirs], rel=1e-3)
            expected = np.exp([twin.params[theirs], *twin.conf_int().loc[theirs]])
            assert [figure(text) for text in (ratio, low, high)] == pytest.approx(expected, rel=5e-3)
        return twin

    assert_ratios(cases)
    user.tab("Influence").click_case("Leverage against Studentized residual", "Case 119").click("Flag")
    user.tab("Overview")
    twin = assert_ratios(cases.drop(118))
    assert user.table()["Case 119"][0] == "–"
    assert "Case 119" in user.points("Fitted curve")
    user.finished().screenshot("logistic")

    user.tab("Inference").finished()
    points = figure(user.table("Average marginal effects")["k5"][1])
    assert points == pytest.approx(100 * twin.get_margeff().summary_frame().iloc[:, 0]["k5"], abs=0.05)
    user.tab("Classify").enter("Threshold", "0.6").finished()
    assert user.table("Confusion table")["lfp = yes"][:2] == [
        f"{n:.0f}" for n in twin.pred_table(0.6)[1, ::-1]
    ]

    user.click("Least squares")
    assert "Linear probability model" in user.text("#headline")


def test_counts_with_an_exposure_and_their_overdispersion(new_user, server, shared_data):
    file = shared_data / "work/ships.csv"
    user = new_user(width=1366, height=700).upload(server, file).choose("Response", "incidents")
    user.click("Poisson").choose("Exposure", "service").tick("type").finished()
    assert "overdispersed" in user.text(".findings")
    user.click("Use quasi-Poisson").finished().screenshot("poisson")
    cases = pd.read_csv(file).query("service > 0")
    model = sm.formula.glm("incidents ~ type", cases, family=sm.families.Poisson(), exposure=cases.service)
    assert figure(user.table()["type[B]"][1]) == pytest.approx(model.fit(scale="X2").bse.iloc[1], rel=5e-3)
    assert "overdispersed" not in user.text(".findings")
