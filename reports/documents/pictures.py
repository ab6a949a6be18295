"""Figures as rows of pictures."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from figures.figure import Figure
from problems import Problem
from reports.documents.document import PAGE_INCHES, Picture, Pictures


def picture_rows(across: int, height: float, makers: Sequence[Callable[[], Figure]]) -> Iterator[Pictures]:
    """The height is in inches."""
    from figures.static import picture

    pictures = []
    for make in makers:
        with suppress(Problem):  # An exact fit has no residuals to plot, and its notes say so.
            figure = make()
            png = picture(figure, PAGE_INCHES / across, height)
            pictures.append(Picture(figure.name, png, figure.description, figure.caption))
    for start in range(0, len(pictures), across):
        yield Pictures(pictures[start : start + across], across)


def level_rows(across: int, height: float, figures: Sequence[Figure]) -> Iterator[Pictures]:
    """Of figures that share a vertical scale, and one note in place of captions."""
    from figures.static import level_pictures

    for start in range(0, len(figures), across):
        row = figures[start : start + across]
        drawn = zip(row, level_pictures(row, PAGE_INCHES / across, height), strict=True)
        yield Pictures([Picture("", png, own.description, "") for own, png in drawn], across)


def suitable_height(figure: Figure) -> float:
    """For one that has the width of the page to itself."""
    rows = {tuple(own.get("domain", ())) for name, own in figure.layout.items() if name.startswith("yaxis")}
    named = len(figure.layout.get("yaxis", {}).get("ticktext", ()))
    series = max(sum(bool(trace.get("showlegend")) for trace in figure.data), 2)
    square = "scene" in figure.layout or "matrix" in figure.name
    return min(max(4.4 if square else 2.6, 1.7 * len(rows), 0.6 + named * min(0.09 * series, 0.45)), 7.5)
