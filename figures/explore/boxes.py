"""A number within each level of a category: boxplots, the cases themselves, or both."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.dataset import Column, Floats, Ints, date_text
from analysis.describing.distribution import distribution_of
from analysis.describing.grouping import grouped, level_name, split
from analysis.wording.formats import number
from analysis.wording.phrases import cases_text
from figures.explore.scene import Scene, caption, choose_dots, ends_of, level_positions
from figures.figure import ALERT, Figure, Trace, escaped, line, on_axes
from figures.intervals import on_its_side
from figures.points import jitter, level_colour

Look = Literal["both", "boxes", "points"]
MAX_BOXES = 60  # With more, the colours of one level share a box.
SLOT = 0.76  # Of the way from one level to the next.
INK = "#788492"
KEYS = {
    "both": ("boxes: quartiles and median", "+ mean"),
    "boxes": ("boxes: quartiles and median", "+ mean", "points: past 1.5 box lengths"),
    "points": ("bars: means",),
}


@dataclass(frozen=True)
class Box:
    name: str
    place: float
    count: int
    mean: float
    quartiles: tuple[float, float, float]
    whiskers: tuple[float, float]


def boxes_figure(
    scene: Scene, category: Column, measure: Column, look: Look, by_median: bool = False, lying: bool = False
) -> Figure:
    """`lying` boxes have the category up the side."""
    scene, values = scene.having(category, measure), measure.values
    groups = grouped(category, scene.max_levels(lying))
    levels = split(scene.counted, groups)
    codes = sorted(levels, key=lambda code: np.median(values[levels[code]])) if by_median else list(levels)
    places = level_positions(groups, codes)
    shades = list(split(scene.counted, scene.colour))
    apart = scene.colour if scene.colour and scene.colour.name != category.name else None
    if len(shades) * len(codes) * scene.grid[lying] > MAX_BOXES:
        apart = None
    width = min(SLOT / len(shades) if apart else SLOT, 0.2 * len(codes))
    if apart:
        places += (level_positions(apart, shades) - (len(shades) - 1) / 2) * width

    marks, beyond, boxes = list[Trace](), list[Ints](), list[Box]()
    for facet in scene.facets:
        for shade, shaded in split(facet.rows, apart).items():
            own = []
            for code, rows in split(shaded, groups).items():
                name = groups.levels[code] + (f", {level_name(apart, shade)}" if apart else "")
                own.append(box := _box(name, float(places[rows[0]]), values[rows]))
                beyond.append(rows[(values[rows] < box.whiskers[0]) | (values[rows] > box.whiskers[1])])
            colour = level_colour(apart, shade) if apart else ALERT if look == "points" else INK
            marks += [one | on_axes(facet.axes) for one in _marks(own, 0.44 * width, colour, look, measure)]
            boxes += own
    shown = np.sort(np.concatenate(beyond)) if look == "boxes" else scene.counted
    dots = choose_dots(scene, shown, places, values)
    places += (
        (jitter(np.arange(len(places)), category.name) - 0.5) * width * (0.25 if look == "boxes" else 0.72)
    )
    axes = [
        scene.level_axis(groups, codes, lying),
        scene.number_axis(measure, *ends_of(values, scene.counted, scene.omitted), upright=not lying),
    ]
    x, y, across, up = (values, places, measure, category) if lying else (places, values, category, measure)
    if lying:
        marks, axes = [on_its_side(one) for one in marks], axes[::-1]
    write = date_text if measure.kind == "date" else number
    return Figure(
        f"{up.name} against {across.name}",
        [*dots.traces(x, y, across, up, 0.85, ~scene.mask(*beyond) if look == "both" else None), *marks],
        scene.layout(*axes),
        "Medians: " + "; ".join(f"{box.name} {write(box.quartiles[1])}" for box in boxes[:12]) + ".",
        caption(scene.count_remark(), *KEYS[look], *dots.remarks),
        scene.clouds(x, y),
    )


def _box(name: str, place: float, values: Floats) -> Box:
    spread = distribution_of(values)
    return Box(name, place, len(values), float(values.mean()), spread.quartiles, spread.whiskers)


def _marks(boxes: list[Box], half: float, colour: str, look: Look, measure: Column) -> list[Trace]:
    """Upright."""

    def strokes(across: list[float], up: list[list[float]], width: float) -> Trace:
        x = np.array([box.place for box in boxes])[:, None] + half * np.array([*across, np.nan])
        return line(x.ravel(), np.array([[*own, np.nan] for own in up]).ravel(), colour, width)

    write = date_text if measure.kind == "date" else number
    texts = [
        f"<b>{escaped(box.name)}</b><br>{cases_text(box.count)}<br>mean {write(box.mean)}"
        f"<br>quartiles {', '.join(map(write, box.quartiles))}"
        for box in boxes
    ]
    centres = {"x": [box.place for box in boxes], "y": [box.mean for box in boxes], "hovertext": texts}
    cross = {"symbol": "cross", "size": 8 if len(boxes) < 12 else 6, "color": ALERT}
    means = centres | {"type": "scatter", "mode": "markers", "hoverinfo": "text", "showlegend": False}
    if look == "points":
        return [strokes([-1, 1], [[box.mean] * 2 for box in boxes], 2.6), means | {"marker": {"opacity": 0}}]
    outlines = [[box.quartiles[end] for end in (0, 0, 2, 2, 0)] for box in boxes]
    whiskers = [[b.whiskers[0], b.quartiles[0], np.nan, b.quartiles[2], b.whiskers[1]] for b in boxes]
    wash = {"fill": "toself", "fillcolor": f"{colour}22"}
    return [
        strokes([-1, 1, 1, -1, -1], outlines, 1.4) | wash,
        strokes([0, 0, np.nan, 0, 0], whiskers, 1.4),
        strokes([-1, 1], [[box.quartiles[1]] * 2 for box in boxes], 2.8),
        means | {"marker": cross},
    ]
