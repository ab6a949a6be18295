"""Follows docs/tutorial.md in a browser and saves its pictures: `python -m docs.pictures.make`."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.driver import Server, User, launch
from tests.browser.journey import go_to_step

DISTRICT = "District of Columbia"


def follow_tutorial(user, server, folder):
    """Returns the text of the page at each picture, and of the report."""
    seen = {}

    def picture(name):
        user.page.mouse.move(700, 5)
        user.page.evaluate("document.activeElement.blur()")
        whole = Image.open(io.BytesIO(user.finished().page.screenshot())).convert("RGB")
        whole.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(folder / f"{name}.png", optimize=True)
        seen[name] = user.text(".workbench")

    user.example(server, "statecrime")
    picture("first-look")

    user.click_case("Studentized residuals", DISTRICT).tab("Influence")
    picture("influence")
    user.page.get_by_label("Reason").fill("A city, not a state")
    user.click("Flag").tab("Overview")

    go_to_step(user.tick("white"), f"Flag {DISTRICT}").tick("single").click("Star step 4")
    user.click_case("Studentized residuals", "Louisiana")
    picture("workbench")

    user.click("Clear").tick("hs_grad", "urban").tab("Residuals")
    picture("residuals")

    user.tab("Compare").click("None").tick("Step 4: + single", "Step 6: − urban")
    picture("compare")

    with user.click("Export").page.expect_download(timeout=90_000) as download:
        user.click("HTML: report")
    return seen | {"report": download.value.path().read_text(encoding="utf-8")}


if __name__ == "__main__":
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        running = Server(Path(home) / "home")
        try:
            follow_tutorial(User(launch(playwright)), running, Path(__file__).parent)
        finally:
            running.kill()
