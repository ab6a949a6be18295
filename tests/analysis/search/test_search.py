"""Searches against plain enumeration with NumPy's least squares, and against R."""

import itertools
import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from analysis.grammar.formula import parse_terms
from analysis.search.candidates import make_pool
from analysis.search.run import Rule, search
from analysis.search.shuffles import check_against_noise
from problems import Problem
from tests.builders import dataset_of, edge_cases, random_model, spec_of


def pool_of(dataset, formula, forced="", **fields):
    return make_pool(
        dataset, spec_of(dataset, formula, **fields), parse_terms(forced, dataset) if forced else ()
    )


def names_in(pool, found):
    return frozenset(pool.terms[term].name for term in found.terms)


def noise(seed, cases, candidates):
    values = np.random.default_rng(seed).normal(size=(cases, candidates + 1))
    return pd.DataFrame(values, columns=["y", *(f"x{j}" for j in range(candidates))])


def enumerated(frame, terms, forced, weights, flagged):
    """Every subset that keeps hierarchy, with its RSS from a design that has a column for every level."""

    def columns(term):
        block = np.ones((len(frame), 1))
        for name in term.split(":"):
            part = pd.get_dummies(frame[name]) if name in "gh" else frame[[name]]
            block = (block[:, :, None] * part.to_numpy(float)[:, None]).reshape(len(frame), -1)
        return block

    blocks = {term: columns(term) for term in terms}
    always = np.column_stack([np.ones(len(frame)), *(frame.index == case for case in flagged)])
    root = np.sqrt(frame.w.to_numpy()) if weights else np.ones(len(frame))
    sums = {}
    for size in range(len(terms) + 1):
        for subset in map(frozenset, itertools.combinations(terms, size)):
            if forced <= subset and all(set(term.split(":")) <= subset for term in subset):
                x, y = np.hstack([always, *map(blocks.get, subset)]) * root[:, None], frame.y * root
                sums[subset] = float(((y - x @ np.linalg.lstsq(x, y, rcond=1e-10)[0]) ** 2).sum())
    return sums


@pytest.mark.parametrize("seed", range(40))
def test_best_subsets_equals_enumeration(seed):
    model, random = random_model(seed), np.random.default_rng(seed)
    frame = model.frame.assign(d=lambda f: f.a - 2 * f.c if seed % 3 == 0 else random.normal(size=len(f)))
    pairs = [pair for pair in ("a:b", "a:g", "c:h", "g:h", "b:d") if random.random() < 0.6]
    terms = [*"abcdgh", *pairs]
    staying = [term for term in terms if random.random() < 0.15][:2]
    fields = {"weights": model.weights, "flagged": model.flagged, "omitted": model.omitted}
    pool = pool_of(dataset_of(frame), "y ~ " + " + ".join(terms), " + ".join(staying), **fields)
    findings = search(pool, Rule("subsets", keep=3))

    used = frame.drop(index=list(model.omitted)).dropna(subset=[*"abcdghy", *"w" * bool(model.weights)])
    forced = {part for term in staying for part in (term, *term.split(":"))}
    sums = enumerated(used, terms, forced, model.weights, model.flagged)
    assert (findings.finished, findings.tried) == (True, len(sums))
    for size in range(len(terms) + 1):
        listed = [found for found in findings.models if len(found.terms) == size]
        best = sorted(rss for subset, rss in sums.items() if len(subset) == size)[:3]
        assert [found.model.rss for found in listed] == pytest.approx(best, rel=1e-8)
        assert [sums[names_in(pool, found)] for found in listed] == pytest.approx(best, rel=1e-8)


@pytest.fixture(scope="module")
def r(need, tmp_path_factory):
    need(shutil.which("Rscript"), "R")

    def run(frames, expression):
        """The value of an expression of the data frame `d`, for each frame."""
        folder = tmp_path_factory.mktemp("r")
        for index, frame in enumerate(frames):
            frame.to_csv(folder / f"{index}.csv", index=False)
        script = f"""cat(jsonlite::toJSON(digits = NA, lapply(0:{len(frames) - 1}, function(i) {{
            d <- read.csv(paste0(i, ".csv"), stringsAsFactors = TRUE); {expression} }})))"""
        done = subprocess.run(["Rscript", "-e", script], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize("criterion", ["aic", "bic"])
@pytest.mark.parametrize("method", ["forward", "backward", "stepwise"])
def test_paths_agree_with_step(r, method, criterion):
    frames = [random_model(seed).frame.dropna() for seed in range(8)]
    # A blend of the true predictors enters first and is dropped later.
    frames = [
        f.assign(d=f.a - 4 * f.b + f.c.to_numpy()[::-1] / 3, y=f.y - (f.g == "q") * f.a) for f in frames
    ]
    formula = "y ~ (a + b + g + h)^2 + c + d"
    start, k = formula if method == "backward" else "y ~ 1", 2 if criterion == "aic" else "log(nrow(d))"
    expected = r(
        frames,
        f"""s <- step(lm({start}, d, weights = w), {formula}, trace = 0, k = {k},
                direction = "{method.replace("stepwise", "both")}")
            list(rss = s$anova$`Resid. Dev`, aic = AIC(s))""",
    )
    for frame, theirs in zip(frames, expected, strict=True):
        models = search(pool_of(dataset_of(frame), formula, weights="w"), Rule(method, criterion)).models
        assert [found.model.rss for found in models] == pytest.approx(theirs["rss"], rel=1e-9)
        assert [models[-1].model.aic] == pytest.approx(theirs["aic"], rel=1e-9)


def test_best_subsets_agrees_with_leaps(r):
    frame = noise(1, 200, 22).pipe(lambda f: f.add(f.x0, axis=0))
    [theirs] = r(
        [frame], "s <- summary(leaps::regsubsets(y ~ ., d, nvmax = 22, nbest = 2)); s[c('rss', 'cp')]"
    )
    models = search(pool_of(dataset_of(frame), "y ~ ."), Rule("subsets", keep=2)).models[1:]
    assert [found.model.rss for found in models] == pytest.approx(theirs["rss"], rel=1e-9)
    assert [found.cp for found in models] == pytest.approx(theirs["cp"], abs=1e-7)


def test_a_power_keeps_the_powers_below_it():
    frame = noise(2, 40, 2).assign(y=lambda f: f.y + 9 * f.x0**3)
    pool = pool_of(dataset_of(frame), "y ~ x1 + I(x0^3) + I(x0^2) + x0")
    findings = search(pool, Rule("subsets"))
    assert [names_in(pool, found) for found in findings.models[1:4:2]] == [
        {"x0"},
        {"x0", "I(x0^2)", "I(x0^3)"},
    ]
    assert findings.tried == 8


def test_more_candidates_than_cases():
    pool = pool_of(dataset_of(noise(3, 12, 30)), "y ~ .")
    for method in ("subsets", "backward"):
        with pytest.raises(Problem, match="too many for 12 cases"):
            search(pool, Rule(method))
    findings = search(pool, Rule("stepwise"))
    assert all(found.model.df_residual > 0 and found.cp is None for found in findings.models)
    assert "as many candidate coefficients as cases" in findings.warnings[0]


@pytest.mark.parametrize("method", ["subsets", "forward", "backward", "stepwise"])
def test_an_exact_fit_is_found_with_no_spare_terms(method):
    pool = pool_of(dataset_of(noise(4, 30, 6).assign(y=lambda f: 1 + f.x1 - 2 * f.x4)), "y ~ .")
    findings = search(pool, Rule(method))
    assert names_in(pool, findings.models[findings.chosen]) == {"x1", "x4"}


@pytest.mark.parametrize("criterion", ["aic", "p"])
@pytest.mark.parametrize("method", ["subsets", "forward", "backward", "stepwise"])
def test_a_duplicate_is_never_chosen_beside_its_original(method, criterion):
    pool = pool_of(edge_cases(w=[2 * x for x in range(1, 9)], c=[5] * 8), "y ~ x + w + c + z")
    findings = search(pool, Rule(method, criterion))
    assert names_in(pool, findings.models[findings.chosen]) in ({"x"}, {"w"})
    assert "(w and c)" in findings.warnings[0]


def test_a_warning_names_the_variable_that_costs_cases():
    frame = noise(5, 50, 3)
    frame.loc[:19, "x1"] = np.nan
    findings = search(pool_of(dataset_of(frame), "y ~ ."), Rule("forward"))
    assert findings.warnings[0].startswith("Missing values leave only 30 of 50 cases: x1 is missing in 20.")
    assert {found.model.n for found in findings.models} == {30}


def test_terms_whose_coding_would_shift_are_refused():
    with pytest.raises(Problem, match="columns of k depend"):
        pool_of(edge_cases(), "y ~ 0 + g + k")


def test_the_time_limit_gives_the_best_so_far_and_says_so():
    findings = search(pool_of(dataset_of(noise(6, 200, 60)), "y ~ ."), Rule("subsets"), seconds=1e-9)
    assert not findings.finished and "Not exact" in findings.notes[1]
    assert len(findings.models) == 61 and findings.tried < 2**60


def test_a_hopeless_number_of_subsets_is_refused():
    with pytest.raises(Problem, match="at most 100"):
        search(pool_of(dataset_of(noise(6, 200, 101)), "y ~ ."), Rule("subsets"))


def test_the_shuffle_check_seldom_calls_noise_real():
    # With 19 shuffles p is 0.05 just when the real result is the best of 20, so the test has its full level.
    checks = [
        check_against_noise(
            pool_of(dataset_of(noise(1000 + seed, 50, 30)), "y ~ ."), Rule("stepwise"), seed, 19
        )
        for seed in range(200)
    ]
    assert sum(check.p <= 0.05 for check in checks) <= 0.09 * 200
    assert np.mean([check.real for check in checks]) > 0.3  # The search itself is thoroughly fooled.


@pytest.mark.parametrize("method", ["subsets", "forward"])
def test_a_shuffle_is_the_search_of_a_shuffled_table(method):
    frame = noise(7, 60, 6).assign(y=lambda f: f.y + 2 * f.x2, x5=lambda f: f.x0 + f.x1)
    rule, random = Rule(method), np.random.default_rng(9)
    check = check_against_noise(pool_of(dataset_of(frame), "y ~ ."), rule, 9, 19)
    expected = []
    for y in [frame.y, *(random.permutation(frame.y) for _ in range(19))]:
        findings = search(pool_of(dataset_of(frame.assign(y=y)), "y ~ ."), rule)
        expected.append(findings.models[findings.chosen].model.adj_r_squared)
    assert [check.real, *check.shuffled] == pytest.approx(expected, abs=1e-9)
    assert check.p == 0.05


def test_a_forced_term_does_not_make_noise_look_real():
    frames = [noise(seed, 50, 8).assign(y=lambda f: f.y + 5 * f.x0) for seed in range(30)]
    checks = [
        check_against_noise(pool_of(dataset_of(f), "y ~ .", "x0"), Rule("forward"), 1, 19) for f in frames
    ]
    assert sum(check.p <= 0.05 for check in checks) <= 4
