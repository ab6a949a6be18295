"""A real server in a process of its own, and the page as a user drives it."""

import atexit
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import matplotlib
from playwright.sync_api import expect

from analysis.pipeline.families import LeastSquares
from components.sheet import TABS, VIEWS

ROOT = Path(__file__).parents[2]
LEAST_SQUARES_VIEWS = [name for name, draw in VIEWS.items() if LeastSquares().offers(draw)]
# The first is quickest.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
# DejaVu comes with matplotlib. It is wider than the usual system fonts, so what fits in it fits in those.
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
FONT_CONFIGURATION = """<fontconfig>
<dir>{fonts}</dir><cachedir>{cache}</cachedir>
<alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
<match><edit name="family" mode="append_last"><string>DejaVu Sans</string></edit></match>
</fontconfig>"""


def launch(playwright):
    """The Chromium on PATH, or else Playwright's own. On Linux it sees no font of the machine's."""
    configuration = ROOT / "build" / f"fonts-{os.getpid()}.conf"
    configuration.parent.mkdir(exist_ok=True)
    configuration.write_text(FONT_CONFIGURATION.format(fonts=FONTS, cache=configuration.parent / "fonts"))
    atexit.register(configuration.unlink, missing_ok=True)
    return playwright.chromium.launch(
        executable_path=CHROMIUM,
        args=[*QUIET, "--enable-unsafe-swiftshader"],
        env=os.environ | {"FONTCONFIG_FILE": str(configuration)},
    )


class Server:
    def __init__(self, home, *arguments, environment=None):
        self.home, self.port, self.environment = home, 0, os.environ | (environment or {})
        self.log = Path(home).with_suffix(".log")
        self.start(*arguments)

    def start(self, *arguments):
        """After a kill, it comes back on the same port."""
        options = ["--home", self.home, "--port", self.port, "--no-browser", *arguments]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, ROOT / "app.py", *map(str, options)],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=self.environment,
            )
        ready = self.process.stdout.readline()
        assert "http" in ready, self.log.read_text()
        self.host_link = ready.split()[-1]
        self.port = urlsplit(self.host_link).port
        self.address = f"http://127.0.0.1:{self.port}/"

    def kill(self):
        self.process.kill()
        self.process.communicate()


class User:
    """One person's browser. It collects page errors and requests to other hosts, which fail the test."""

    def __init__(self, browser, width=1440, height=900, tour=False, **context):
        self.context = browser.new_context(viewport={"width": width, "height": height}, **context)
        self.context.set_default_timeout(30_000)
        if not tour:
            self.context.add_init_script("try { localStorage.setItem('toured', 'yes') } catch {}")
        self.faults = []
        self.context.on("weberror", lambda error: self.faults.append(error.error.stack or str(error.error)))
        self.context.on("console", self._logged)
        self.context.on("request", self._requested)
        self.page = self.context.new_page()

    def _logged(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def _requested(self, request):
        if request.url.startswith("http") and urlsplit(request.url).hostname not in (
            "127.0.0.1",
            "localhost",
        ):
            self.faults.append(f"A request to {request.url}")

    def settle(self):
        self.page.wait_for_selector('main[aria-busy="false"]')
        return self

    def finished(self):
        """Waits also for the panels that are drawn in a second pass."""
        expect(self.page.locator(".panel.stale, .looking, .message[role=status]")).to_have_count(
            0, timeout=30_000
        )
        self.page.wait_for_timeout(250)
        return self

    def open(self, address):
        self.page.goto(address)
        return self.settle()

    def upload(self, server, path):
        self.open(server.address)
        with self.page.expect_navigation(url="**/w/*", timeout=120_000):
            self.page.locator("input[type=file]").first.set_input_files(path)
        return self.settle()

    def example(self, server, name):
        self.open(server.address)
        with self.page.expect_navigation(url="**/w/*"):
            self.page.locator(f"form[action$='/examples/{name}'] button").click()
        return self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()
        return self.settle()

    def tick(self, *names):
        for name in names:
            self.click(name, "checkbox")
        return self

    def tab(self, name):
        """A tab, or one of the views within a tab."""
        holder = next((tab for tab, views in TABS.items() if name in views and len(views) > 1), None)
        if holder is None or not self.page.locator(".workbench").count():
            return self.click(name, "tab")
        return self.click(holder, "tab").click(name)

    def choose(self, label, choice):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(label=choice)
        return self.settle()

    def enter(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Enter")
        return self.settle()

    def text(self, selector):
        return " ".join(self.page.locator(selector).inner_text().split())

    def formula(self):
        return self.page.get_by_label("Formula", exact=True).input_value()

    def table(self, name="Coefficients"):
        """Each row's other cells, by its first."""
        rows = self.page.locator(f'table[aria-label="{name}"] tbody tr')
        cells = rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")
        return {row[0]: row[1:] for row in cells}

    def plot(self, name):
        return self.page.locator(f'.canvas[aria-label^="{name}"] > div').first

    def points(self, name):
        """The plot's cases by label: where each is on the screen, and whether it is selected."""
        return self.plot(name).evaluate(
            """plot => Object.fromEntries(plot._fullData.filter(t => t.meta === "cases").flatMap(trace => {
                const box = plot.getBoundingClientRect();
                const axis = id => plot._fullLayout[id[0] + "axis" + id.slice(1)];
                const [x, y] = [axis(trace.xaxis), axis(trace.yaxis)];
                return [...trace.text].map((label, i) => [label, {
                    x: box.left + x._offset + x.d2p(trace.x[i]),
                    y: box.top + y._offset + y.d2p(trace.y[i]),
                    selected: Boolean(trace.selectedpoints?.includes(i)),
                }]);
            }))"""
        )

    def painted(self, name):
        """Where the axes put each case, and where the marks on the screen really are."""
        return self.plot(name).evaluate(
            """plot => {
                const traces = plot._fullData.filter(trace => trace.meta === "cases");
                const axis = id => plot._fullLayout[id[0] + "axis" + id.slice(1)];
                const due = traces.flatMap(({x, y, xaxis, yaxis}) =>
                    Array.from(x, (_, i) => [axis(xaxis).d2p(x[i]), axis(yaxis).d2p(y[i])]));
                const marks = traces.flatMap(trace => {
                    const own = kind => [...plot.querySelectorAll(`.trace${trace.uid} ${kind}`)];
                    if (!own(".swarm").length) return own(".point").map(one => one.getAttribute("transform"));
                    return own(".swarm").flatMap(path => path.getAttribute("d").split("M").slice(1));
                });
                return [due, marks.map(mark => mark.match(/-?[\\d.]+/g).slice(0, 2).map(Number))];
            }"""
        )

    def selected_in(self, name):
        return {label for label, point in self.points(name).items() if point["selected"]}

    def click_at(self, x, y, adding=False):
        self.page.mouse.move(x, y)
        self.page.wait_for_selector(".hovertext")
        self.page.wait_for_timeout(150)  # Plotly looks for the point under the pointer every 50 ms.
        if adding:
            self.page.keyboard.down("Shift")
        self.page.mouse.click(x, y)
        self.page.keyboard.up("Shift")
        return self.settle()

    def click_case(self, plot, label, adding=False):
        point = self.points(plot)[label]
        return self.click_at(point["x"], point["y"], adding)

    def drag(self, *corners):
        self.page.mouse.move(*corners[0])
        self.page.mouse.down()
        for corner in corners[1:]:
            self.page.mouse.move(*corner, steps=4)
        self.page.mouse.up()
        self.page.wait_for_selector(".selection.active")
        return self.settle()

    def screenshot(self, name):
        """With SCREENSHOTS=1 it is kept in screenshots/, to be looked at."""
        if os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=ROOT / "screenshots" / f"{name}.png")
        else:
            self.page.evaluate("() => new Promise(requestAnimationFrame)")
        return self
