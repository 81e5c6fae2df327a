"""What a figure shows. `drawing` puts it on paper, and `chart.js` on a page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

FORMATS = ("pdf", "svg", "png")

# Okabe and Ito's colours, then Tol's: both sets are safe for colour-blind readers.
_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#117733", "#aa4499", "#444444"),
)
# Their number shares no factor with that of the colours, so 132 methods look different.
_MARKERS = (
    *("circle", "square", "triangle-up", "diamond", "triangle-down", "cross"),
    *("x", "star", "triangle-left", "triangle-right", "pentagon"),
)


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    is_broken: bool = False  # a dashed line, or a hatched bar

    @classmethod
    def numbered(cls, number: int, is_broken: bool = False) -> "Look":
        return cls(_COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)], is_broken)


@dataclass(frozen=True)
class Series:
    """A line, or bars whose lengths are `x` and whose rows are `y`."""

    name: str
    look: Look
    x: Sequence[float]
    y: Sequence[float | None]
    hints: Sequence[str] = ()  # for each point, on a page
    optimum: tuple[float, float] | None = None  # of a curve
    whisker: tuple[float, float] | None = None  # of a single bar
    note: str = ""  # beside a single bar


@dataclass(frozen=True)
class Axis:
    title: str = ""
    labels: Sequence[str] = ()  # of the places 0, 1, …
    limits: tuple[float, float] | None = None
    is_whole: bool = False  # it has ticks at whole numbers alone


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    text: str
    shade: float  # from −1, orange, through 0, white, to 1, blue


@dataclass(frozen=True)
class Chart:
    name: str  # among the figures of one board
    kind: Literal["lines", "bars", "cells"]
    title: str
    subject: str  # whose proteins it is about
    caption: str
    x: Axis
    y: Axis
    series: Sequence[Series] = ()
    cells: Sequence[Cell] = ()
    guides: Sequence[tuple[Sequence[float], Sequence[float]]] = ()  # faint lines behind
    has_legend: bool = True
    bar_thickness: float = 0.7

    @property
    def file_stem(self) -> str:
        return file_stem(self.subject.partition(", n = ")[0], self.name)


def file_stem(*parts: object) -> str:
    return "-".join(re.findall(r"\w+", " ".join(map(str, parts)).lower()))[:200]
