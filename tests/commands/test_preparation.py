"""The options that prepare the data. Values are from R 4.2.2."""

from pytest import approx

from workspace.access import open_workspace
from workspace.classroom.people import host_person
from workspace.history.steps import spec_of


def test_every_option(command_json, edge_file):
    def fitted(*arguments, **columns):
        result = command_json("fit", edge_file(**columns), *arguments)
        return [row["estimate"] for row in result["coefficients"]], result["notes"]

    ours, notes = fitted(
        *(
            "y ~ half + g + k",
            "--rename",
            "x=a:b=c",
            "--set",
            "8:y=15",
            "--set",
            "1:a:b=c=",
            "--missing-in",
            "z=9",
        ),
        *("--level", "g:b=B", "--score", "k:p=1", "--score", "k:q=2", "--score", "k:r=5"),
        *("--define", "half=`a:b=c` / 2 + 0 * z", "--unit", "half=m", "--baseline", "g=a"),
    )
    by_hand = {"x": ["", 1, 1.5, 2, 2.5, 3, "", 4], "k": [1, 2, 5, 1, 2, 5, 1, 2]}
    assert ours == approx(fitted("y ~ x + g + k", y=[3.1, 3.9, 6.2, 7.8, 10.1, 11.7, 14.3, 15], **by_hand)[0])
    assert "y: Case 8 corrected: 25 → 15." in notes


def test_a_weight_that_the_new_case_determines(command_json, edge_file):
    # predict(lm(y ~ x, weights = x^-2), data.frame(x = 5), interval = "prediction", weights = 1 / 25)
    result = command_json("fit", edge_file(), "y ~ x", "--weights", "I(x^-2)", "--predict", "x=5")
    (found,) = result["predictions"]
    assert [found[key] for key in ("fit", "pi_low", "pi_high")] == approx([10.8247674, 4.2355756, 17.4139593])


def test_the_dashboard_opens_with_the_model_options(command, edge_file, tmp_path, monkeypatch):
    def opened(_server, store, _serve_too, landing, open_browser):
        workspace = open_workspace(store, host_person(store), landing.removeprefix("w/"))
        specs.append(spec_of(store, workspace, 1))

    specs = []
    monkeypatch.setattr("commands.serve.serve", opened)
    command(
        edge_file(),
        "--home",
        tmp_path / "home",
        "--model",
        "y ~ x",
        "--set",
        "8:y=15",
        "--time",
        "x",
        "--flag",
        2,
    )
    assert [(str(*own.corrections), str(own.order), [*own.flagged]) for own in specs] == [
        ("y: 25 → 15", "x", [2])
    ]
