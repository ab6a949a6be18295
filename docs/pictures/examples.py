"""Draws each example's picture for the start page from its data: `python -m docs.pictures.examples`."""

from pathlib import Path

import numpy as np
import pandas as pd

from analysis.diagnostics.smoother import smooth
from data.examples import EXAMPLES
from figures.figure import ALERT, GROUPS, GUIDE, POINT

FOLDER = Path(__file__).parents[2] / "assets" / "examples"
WIDTH, HEIGHT, EDGE = 240, 84, 7


class Picture:
    def __init__(self, x, y):
        self.x, self.y, self.paths = np.asarray(x, float), np.asarray(y, float), []

    def _places(self, x, y):
        across = EDGE + (np.asarray(x) - self.x.min()) / np.ptp(self.x) * (WIDTH - 2 * EDGE)
        down = HEIGHT - EDGE - (np.asarray(y) - self.y.min()) / np.ptp(self.y) * (HEIGHT - 2 * EDGE)
        return [f"{left:.1f} {top:.1f}" for left, top in zip(across, down, strict=True)]

    def _add(self, outline, colour, width, opacity):
        self.paths.append(
            f'<path d="{outline}" stroke="{colour}" stroke-width="{width}" opacity="{opacity}"/>'
        )
        return self

    def dots(self, which=slice(None), colour=POINT, size=4.5, opacity=0.8):
        places = self._places(self.x[which], self.y[which])
        return self._add("".join(f"M{place}h0" for place in places), colour, size, opacity)

    def line(self, x, y, colour=ALERT, width=1.8, opacity=1):
        return self._add("M" + "L".join(self._places(x, y)), colour, width, opacity)

    def straight(self, which=slice(None), colour=ALERT):
        ends = [self.x.min(), self.x.max()]
        return self.line(ends, np.polyval(np.polyfit(self.x[which], self.y[which], 1), ends), colour)

    def svg(self):
        look = 'fill="none" stroke-linecap="round" stroke-linejoin="round"'
        head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" {look}>'
        return "\n".join([head, *self.paths, "</svg>\n"])


def statecrime(table):
    odd = (table.murder == table.murder.max()).to_numpy()
    return Picture(table.poverty, table.murder).dots(~odd).straight(~odd, GUIDE).dots(odd, ALERT, 7, 1)


def gapminder(table):
    picture = Picture(table.gdpPercap, table.lifeExp)
    for colour, continent in zip(GROUPS, sorted(set(table.continent)), strict=False):
        picture.dots((table.continent == continent).to_numpy(), colour)
    return picture


def election(table):
    random, dole = np.random.default_rng(0), (table.vote == "Dole").to_numpy(float)
    across, up = random.uniform(-1, 1, (2, len(table)))
    picture = Picture(table.selfLR + 0.4 * across, dole + 0.1 * up).dots(slice(None, None, 3), size=3)
    return picture.line(*smooth(picture.x[::4], dole[::4], 0.6))


def countries(table):
    picture, continents = Picture(table.year, table.lifeExp), sorted(set(table.continent))
    for _, own in list(table.groupby("country"))[::5]:
        picture.line(own.year, own.lifeExp, GROUPS[continents.index(own.continent.iloc[0])], 1.1, 0.8)
    return picture


def co2(table):
    picture = Picture(pd.to_datetime(table.date[-180:]).astype("int64"), table.co2[-180:])
    return picture.line(picture.x, picture.y, POINT, 1.5)


PICTURES = {
    "statecrime": statecrime,
    "gapminder": gapminder,
    "election": election,
    "countries": countries,
    "co2": co2,
    "longley": lambda table: Picture(table.YEAR, table.GNP).straight(colour=GUIDE).dots(size=6),
    "engel": lambda table: Picture(*table[table.income < 3_000].to_numpy().T).dots(size=3.5).straight(),
    "stackloss": lambda table: Picture(table.AIRFLOW, table.STACKLOSS).straight(colour=GUIDE).dots(size=6),
}

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, example in EXAMPLES.items():
        (FOLDER / f"{name}.svg").write_text(PICTURES[name](example.table()).svg(), encoding="utf-8")
