"""Charts as inline SVG. They take their colours from the page."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from compoundry.classify.reporting.page import render

_CHARACTER_WIDTH = 7.3


class Axis(NamedTuple):
    """Maps values to pixels between `start` and `stop`, with round numbers at both ends."""

    ticks: list[float]
    start: float
    stop: float

    @classmethod
    def covering(cls, values: Iterable[float], start: float, stop: float) -> "Axis":
        values = list(values) or [0]
        low, high = min(values), max(values)
        if high - low < 1e-9:
            high = low + 1
        power = 10.0 ** math.floor(math.log10((high - low) / 6))
        step = next(
            power * size for size in (1, 2, 5, 10, 20) if (high - low) / (power * size) <= 7
        )
        steps = range(math.floor(low / step), math.ceil(high / step) + 1)
        return cls([count * step for count in steps], start, stop)

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.stop - self.start), 1)


class Point(NamedTuple):
    x: float
    y: float
    name: str  # shown on hover
    marked: bool = False  # drawn in the second colour


class Range(NamedTuple):
    value: float
    low: float
    high: float


def bar_chart(
    groups: Sequence[tuple[str, str]],
    series: Mapping[str, Sequence[float]],
    *,
    x_title: str,
    y_title: str,
) -> Markup:
    """Each group, a name with a note under it, has one bar from each series."""
    values = [0.0, *(value for bars in series.values() for value in bars)]
    y = Axis.covering(values, 250, 20)
    return render("bars.html", groups=groups, series=series, y=y, x_title=x_title, y_title=y_title)


def range_chart(
    names: Sequence[str], series: Mapping[str, Sequence[Range | None]], *, x_title: str
) -> Markup:
    """Each name has a row, with a dot on a line from each series."""
    ends = [end for ranges in series.values() for one in ranges if one for end in one]
    left = min(20 + _CHARACTER_WIDTH * max(map(len, names)), 340)
    x = Axis.covering(ends, left, 700)
    return render("ranges.html", names=names, series=series, x=x, x_title=x_title)


def scatter_plot(
    points: Sequence[Point], *, x_title: str, y_title: str, diagonal: bool = False
) -> Markup:
    """With `diagonal`, both axes have one scale, and the line y = x is drawn."""
    points = [point for point in points if math.isfinite(point.x) and math.isfinite(point.y)]
    xs, ys = [point.x for point in points], [point.y for point in points]
    return render(
        "scatter.html",
        points=points,
        x=Axis.covering(xs + ys if diagonal else xs, 60, 520),
        y=Axis.covering(xs + ys if diagonal else ys, 440, 20),
        x_title=x_title,
        y_title=y_title,
        diagonal=diagonal,
    )
