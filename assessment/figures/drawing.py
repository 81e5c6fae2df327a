"""Put a chart on paper, at a journal's column width. The same chart gives the same bytes."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from threading import Lock
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from assessment.figures.chart import Chart

WIDTHS = (3.4, 5.0, 7.0)  # inches: a column, one and a half, and a page
_GAP, _NAME_WIDTH, _TEXT_SIZE = 0.07, 1.25, 6.5
_MARKERS = {
    **{"circle": "o", "square": "s", "diamond": "D", "cross": "P", "x": "X", "star": "*"},
    **{"triangle-up": "^", "triangle-down": "v", "triangle-left": "<", "triangle-right": ">"},
    "pentagon": "p",
}
_SHADES = LinearSegmentedColormap.from_list("shades", ["#eb9a5c", "white", "#6aaed9"])
_STYLE: dict[Any, Any] = {
    "font.size": _TEXT_SIZE,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # real text, in both formats
    "svg.fonttype": "none",
    "svg.hashsalt": "cafa",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.linewidth": 0.6,
}
_WITHOUT_DATES: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_one_at_a_time = Lock()  # Matplotlib's settings and fonts belong to the process


def draw(chart: Chart, formats: Sequence[str]) -> dict[str, bytes]:
    with _one_at_a_time, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a limit that the manual states
        figure, files = _figure(chart), {}
        for kind in formats:
            figure.savefig(out := io.BytesIO(), format=kind, metadata=_WITHOUT_DATES[kind])
            files[kind] = out.getvalue()
    return files


def _figure(chart: Chart) -> Figure:
    cell_width = 0.07 * max((len(cell.text) for cell in chart.cells), default=0) + 0.06
    needed = _NAME_WIDTH + 0.25 + cell_width * len(chart.x.labels)
    width = next((one for one in WIDTHS if chart.kind != "cells" or needed <= one), needed)
    figure = Figure((width, 1), dpi=300)
    axes = figure.add_axes((0, 0, 1, 1))
    names = [_wrapped(label, _NAME_WIDTH) for label in chart.y.labels]
    handles = {"lines": _lines, "bars": _bars, "cells": _cells}[chart.kind](axes, chart)
    _label(axes, chart, names)
    row_height = 0.1 + 0.1 * max((name.count("\n") + 1 for name in names), default=0)
    _stack(figure, chart, handles, row_height * len(names) or 2.3)
    return figure


def _lines(axes: Axes, chart: Chart) -> list[Any]:
    for x, y in chart.guides:
        axes.plot(x, y, color="#dde3e8", linewidth=0.5)
    handles = []
    for line in chart.series:
        look = {"color": line.look.colour, "marker": _MARKERS[line.look.marker]}
        style: dict[str, Any] = look | {"linewidth": 0.9, "markeredgewidth": 0, "markersize": 3.6}
        style["linestyle"] = (0, (3, 1.5)) if line.look.is_broken else "-"
        # Markers along a curve are what tells it from the others in grey.
        every = max(len(line.x) // 8, 1) if line.optimum else 1
        handles += axes.plot(line.x, np.array(line.y, float), markevery=every, **style)
        if line.optimum:
            style |= {"markersize": 7, "markeredgecolor": "black", "markeredgewidth": 0.5}
            axes.plot(*line.optimum, zorder=3, **style)
    return handles


def _bars(axes: Axes, chart: Chart) -> list[Any]:
    handles = []
    for bars in chart.series:
        colour, rows = bars.look.colour, np.array(bars.y, float)
        fill: dict[str, Any] = {"color": "white", "hatch": "//////"} if bars.look.is_broken else {}
        fill = {"color": colour, "edgecolor": colour, "linewidth": 0.6, **fill}
        handles.append(axes.barh(rows, bars.x, chart.bar_thickness, **fill))
        if bars.whisker:
            axes.plot(bars.whisker, [rows[0]] * 2, "k|-", linewidth=0.8, markersize=4)
        if bars.note:
            at_the_edge = axes.get_yaxis_transform()
            axes.text(1.02, rows[0], bars.note, transform=at_the_edge, va="center", size=6)
    return handles


def _cells(axes: Axes, chart: Chart) -> list[Any]:
    shades = np.full((len(chart.y.labels), len(chart.x.labels)), np.nan)
    for cell in chart.cells:
        shades[cell.row, cell.column] = cell.shade
        axes.text(cell.column, cell.row, cell.text, ha="center", va="center", size=6)
    axes.pcolormesh(
        *(np.arange(count + 1) - 0.5 for count in shades.shape[::-1]),
        shades,
        cmap=_SHADES,
        clim=(-1, 1),
        edgecolor="white",
        linewidth=0.5,
    )
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return []


def _label(axes: Axes, chart: Chart, names: list[str]) -> None:
    axes.set(xlabel=chart.x.title, ylabel=chart.y.title)
    if chart.x.labels:
        labels = [_wrapped(label, _NAME_WIDTH) for label in chart.x.labels]
        is_upright = any("\n" in label for label in labels)  # slanted, they would touch
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(labels)), labels, **({"rotation": 90} if is_upright else slant))
    if names:
        axes.set_yticks(range(len(names)), names)
    axes.set_xlim(chart.x.limits or (None, None))  # type: ignore[arg-type]
    axes.set_ylim((len(names) - 0.5, -0.5) if names else chart.y.limits or (0, axes.get_ylim()[1]))
    for drawn, described in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
        if described.is_whole:
            drawn.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))


def _stack(figure: Figure, chart: Chart, handles: list[Any], plot_height: float) -> None:
    """From the bottom up: caption, legend, plot, subject, title. The figure is as tall as those."""
    renderer, [axes] = FigureCanvasAgg(figure).get_renderer(), figure.axes  # type: ignore[no-untyped-call]
    width, inches, top = figure.get_figwidth(), figure.dpi_scale_trans, _GAP

    def put(artist: Any) -> float:
        return float(top + artist.get_window_extent(renderer).height / figure.dpi + _GAP)

    def write(text: str, size: float = _TEXT_SIZE) -> float:
        lines = _wrapped(text, width - 2 * _GAP, size)
        place: dict[str, Any] = {"transform": inches, "va": "bottom"}
        return put(figure.text(_GAP, top, lines, size=size, **place))

    top = write(chart.caption, 6)
    if handles and chart.has_legend:
        labels = [_wrapped(one.name, width - 0.6) for one in chart.series]
        columns = 2 if max(map(_width, labels)) < width / 2 - 0.5 else 1
        place: dict[str, Any] = {"bbox_to_anchor": (_GAP, top), "bbox_transform": inches}
        place |= {"borderaxespad": 0}
        place |= {"loc": "lower left", "frameon": False, "borderpad": 0, "labelspacing": 0.3}
        top = put(figure.legend(handles, labels, ncols=columns, markerscale=1.4, **place))
    # What stands around the plot is measured twice, since its first size moves slanted labels.
    left, plot_width = 0.0, width
    for _ in range(2):
        axes.set_position((left / width, 0, plot_width / width, plot_height))
        outer, inner = axes.get_tightbbox(renderer), axes.bbox
        assert outer
        before, below, after, above = abs(np.subtract(outer.extents, inner.extents)) / figure.dpi
        left, plot_width = _GAP + before, width - 2 * _GAP - before - after
    bottom = top + below
    top = bottom + plot_height + above + _GAP
    top = write(chart.subject, 7) - _GAP / 2
    top = write(chart.title, 9)  # not bold, since each font adds a fifth to the time
    figure.set_figheight(top)
    axes.set_position((left / width, bottom / top, plot_width / width, plot_height / top))


def _width(text: str, size: float = _TEXT_SIZE) -> float:
    font, measure = FontProperties(size=size), text_to_path
    lines = text.split("\n")
    return max(measure.get_text_width_height_descent(line, font, False)[0] for line in lines) / 72


def _wrapped(text: str, inches: float, size: float = _TEXT_SIZE) -> str:
    if (whole := _width(text, size)) <= inches:
        return text
    return textwrap.fill(text, max(int(0.94 * len(text) * inches / whole), 1))
