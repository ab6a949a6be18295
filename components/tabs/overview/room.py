"""How the Overview's cards share the window. The style sheet has a grid for each arrangement."""

from dataclasses import dataclass
from typing import Literal

from components.framework import View
from figures.cells import Size

AROUND = Size(310, 256)  # What the sidebars, the bars and the tabs take of the window, in pixels.
ROW, TABLE_FRAME = 23.5, 72  # A row of the table, and its headings and margins.
LOW_PLOT, EASY_PLOT = 175, 205  # The heights of a card with a plot.

# "line": the table over a wide picture, with the two diagnostic plots at their right.
# "stacked" and "beside": those two under the table, with the picture at full height at their right.
# "long": the table at full height, with all three plots at its right.
Arrangement = Literal["line", "stacked", "beside", "long"]


@dataclass(frozen=True)
class Room:
    width: float
    height: float

    @classmethod
    def of(cls, view: View) -> "Room":
        """assets/sidebars.js keeps these two options."""
        width, height = view.visit.option("window.width", 1400), view.visit.option("window.height", 900)
        return cls(min(max(width, 1200), 2600) - AROUND.width, min(max(height, 650), 1500) - AROUND.height)

    def rows_over(self, height: float) -> int:
        """The rows of a table that leaves this much beneath it."""
        return int((self.height - height - TABLE_FRAME) / ROW)

    def arrangement(self, rows: float, wide_picture: bool) -> Arrangement:
        if wide_picture and rows <= self.rows_over(0.62 * self.height):
            return "line"
        if rows <= self.rows_over(2 * EASY_PLOT):
            return "stacked"
        return "beside" if rows <= self.rows_over(LOW_PLOT) else "long"

    def picture(self, arrangement: Arrangement) -> Size:
        """Of the plot within its card."""
        height = 0.54 * self.height if arrangement == "long" else self.height
        return Size(0.46 * self.width - 22, height - 52)

    @property
    def whole(self) -> Size:
        return Size(self.width + AROUND.width - 50, self.height + AROUND.height - 165)
