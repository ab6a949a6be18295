"""Taking work out through the page: downloads, copied tables and saved plots."""

from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from tests.browser.driver import User

CSV = "name,=x,a|b_c,y\n" + "".join(
    f"Site {x},{x},{z},{y}\n"
    for x, z, y in zip(
        range(1, 9),
        [2, 1, 5, 3, 8, 4, 9, 6],
        [3100, 3900, 6200, 7800, 10100, 11700, 14300, 25000],
        strict=True,
    )
)


@pytest.fixture
def analyst(user, server, tmp_path) -> User:
    (tmp_path / "sites.csv").write_text(CSV)
    user.upload(server, tmp_path / "sites.csv")
    return user.enter("Formula", "y ~ `=x`").tab("Overview")


def download(user, name, within=None):
    with user.page.expect_download(timeout=90_000) as waiting:
        (within or user.page).get_by_role("button", name=name, exact=True).click()
    return waiting.value


def copied(user, table, how):
    """What a paste then finds on the clipboard, by type."""
    user.page.get_by_role("button", name=f"Copy table: {table}").click()
    user.page.get_by_role("button", name=f"Copy {how}").click()
    user.page.evaluate(
        """() => {
            window.pasted = null;
            document.addEventListener("paste", (event) => {
                const data = event.clipboardData;
                window.pasted = Object.fromEntries(data.types.map(type => [type, data.getData(type)]));
            }, {once: true});
        }"""
    )
    user.page.keyboard.press("Control+V")
    return user.page.wait_for_function("() => window.pasted").json_value()


def test_chosen_steps_download_and_the_workspace_opens_for_someone_else(analyst, new_user, server, tmp_path):
    analyst.tick("a|b_c").click("Export")
    boxes = analyst.page.get_by_role("group", name="Steps to export").get_by_role("checkbox")
    assert [box.is_checked() for box in boxes.all()] == [False, True]
    boxes.first.check()
    report = download(analyst, "HTML: report")
    assert report.suggested_filename == "sites report.html"
    for words in ("The model at step 2", "The model at step 3", "Nested F-tests"):
        assert words in report.path().read_text("utf-8")
    with ZipFile(download(analyst, "Python and R: scripts").path()) as scripts:
        assert set(scripts.namelist()) == {"step_2.py", "step_2.R", "step_3.py", "step_3.R", "data.csv"}

    saved = download(analyst, "Save: whole workspace")
    assert "original" not in ZipFile(saved.path()).namelist()
    analyst.tick("Include the original, sites.csv")
    assert ZipFile(download(analyst, "Save: whole workspace").path()).read("original").decode() == CSV
    saved.save_as(tmp_path / saved.suggested_filename)
    other = new_user().upload(server, tmp_path / "sites.fittingroom")
    assert (other.formula(), other.table()) == (analyst.formula(), analyst.table())


def test_over_plain_http_the_page_says_how_to_keep_a_file(analyst):
    download(analyst.click("Export"), "CSV: data with fits")
    assert analyst.text("#done") == "Sent sites with fits.csv to your browser."
    analyst.page.evaluate("Object.defineProperty(window, 'isSecureContext', {value: false})")
    with analyst.page.expect_download():
        analyst.page.get_by_role("button", name="Word: report").click()
        analyst.page.keyboard.press("Escape")  # The file still comes.
    assert "open its downloads and choose Keep" in analyst.text(".notices .alert")


def test_a_table_is_copied_without_the_clipboard_api(analyst):
    # Oracle: R, lm(y ~ x) on these data.
    analyst.page.evaluate("delete Navigator.prototype.clipboard")
    office = copied(analyst, "Coefficients", "for Word or Excel")
    rows = [line.split("\t")[:2] for line in office["text/plain"].splitlines()]
    assert rows == [["Term", "Estimate"], ["Intercept", "-1743"], ["'=x", "2668"]]
    assert ">-1743</td>" in office["text/html"]
    assert ">=x" not in office["text/html"]

    analyst.tick("a|b_c")
    markdown = copied(analyst, "Coefficients", "as Markdown")["text/plain"].splitlines()
    assert markdown[1].startswith("| :--- | ---: |")
    assert markdown[4].startswith(r"| a\|b\_c | ")
    latex = copied(analyst, "Coefficients", "as LaTeX")["text/plain"].splitlines()
    assert latex[0].startswith(r"\begin{tabular}{lrr")
    assert latex[6].startswith(r"a$|$b\_c & $-$")


def test_the_case_table_is_copied_without_its_checkboxes(analyst):
    analyst.page.evaluate("fittingroom.link.setOptions({'cases.open': true})")
    lines = copied(analyst, "Cases", "for Word or Excel")["text/plain"].splitlines()
    assert [line.split("\t")[:2] for line in lines[:2]] == [["Case", "name"], ["1", "Site 1"]]
    assert len(lines) == 9


def test_a_plot_is_saved_as_png_and_svg(analyst):
    plot = analyst.page.locator('figure:has(.canvas[aria-label^="Studentized residuals"])')

    def saved_as(kind):
        analyst.click("Plot tools: Studentized residuals")
        return download(analyst, f"Save as {kind}", plot)

    png, svg = saved_as("PNG"), saved_as("SVG")
    assert png.suggested_filename == "Studentized residuals.png"
    assert png.path().read_bytes().startswith(b"\x89PNG")
    drawing = ElementTree.parse(svg.path()).getroot()
    assert "Site 8" in "".join(drawing.itertext())
    assert len(drawing.findall(".//{*}g[@class='points']/{*}path")) == 8
