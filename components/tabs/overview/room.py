"""How the Overview's cards share the window. The style sheet has a grid for each arrangement."""

from dataclasses import dataclass
from typing import Literal

from components.framework import View
from figures.cells import Size

# In pixels.
BARS = 246  # Above and below the sheet.
ROW, TABLE_FRAME = 23, 64  # A row of the table, and its headings and margins.
PLOT_FRAME = Size(22, 52)
LOWEST_PLOT, LOW_PLOT, EASY_PLOT = 155, 175, 205  # The heights of a card with a plot.
NARROW, LOW_WINDOW = 740, 850

Shape = Literal["wide", "flat", "square", "any"]  # That suits the picture. A flat one needs little height.
Arrangement = Literal[
    "line",  # The table over a wide picture, with the two diagnostic plots at their right.
    "stacked",  # Those two under the table, one over the other, with the picture at full height.
    "beside",  # The same, with those two side by side.
    "split",  # The table over the leverage, and the picture over the residuals.
    "long",  # The table at full height, with all three plots at its right.
    "shelf",  # The three plots in a row, above the case table.
    "upright",  # The table, the picture, and then the other two side by side.
    "column",  # One under another.
]
# The picture's shares of the sheet's width and height.
SHARES: dict[Arrangement, tuple[float, float]] = {
    "line": (0.59, 0.65),
    "stacked": (0.45, 1),
    "beside": (0.44, 1),
    "split": (0.49, 0.53),
    "long": (0.49, 0.51),
    "shelf": (0.39, 0.48),
    "upright": (1, 0.4),
}


@dataclass(frozen=True)
class Room:
    window: Size
    width: float  # Of the sheet.
    under_cases: bool

    @classmethod
    def of(cls, view: View) -> "Room":
        """assets/sidebars.js keeps the options of size."""

        def measure(name: str, usual: int) -> int:
            return min(max(view.visit.option(name, usual), 300), 4_000)

        window = Size(measure("window.width", 1440), measure("window.height", 900))
        return cls(window, measure("main.width", 1140) - 24, view.visit.option("cases.open", False))

    @property
    def height(self) -> float:
        return max(self.window.height - BARS, 380)

    @property
    def is_narrow(self) -> bool:
        return self.width + 24 < NARROW

    def rows_over(self, height: float) -> float:
        """The rows of a table that leaves this much beneath it. A high window has wider rows."""
        return (self.height - height - TABLE_FRAME) / (ROW + 2 * (self.window.height >= 820))

    def arrangement(self, rows: float, picture: Shape) -> Arrangement:
        if self.is_narrow:
            return "column"
        if self.window.height > self.window.width:
            return "upright"
        if self.under_cases and self.window.height < LOW_WINDOW:
            return "shelf"
        if picture in ("wide", "flat") and rows <= self.rows_over(0.64 * self.height):
            return "line"
        if rows <= self.rows_over(2 * EASY_PLOT):
            return "stacked"
        if rows <= self.rows_over(LOW_PLOT if picture in ("wide", "square") else EASY_PLOT):
            return "beside"
        return "split" if rows <= self.rows_over(LOWEST_PLOT) else "long"

    def diagnostics_are_small(self, arrangement: Arrangement, rows: float) -> bool:
        """Both narrow and low."""
        if arrangement == "beside":
            return self.width < 1_300 and rows > self.rows_over(260)
        return arrangement in ("long", "shelf") and self.height < 560

    def picture(self, arrangement: Arrangement) -> Size:
        """Of the plot within its card."""
        across, down = SHARES.get(arrangement, (1, 340 / self.height))
        return Size(across * self.width - PLOT_FRAME.width, down * self.height - PLOT_FRAME.height)

    @property
    def whole(self) -> Size:
        """Of the plot in an enlarged card."""
        return Size(self.window.width - 50, self.window.height - 165)
