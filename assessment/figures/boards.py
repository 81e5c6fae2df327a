"""The figures of a leaderboard: who leads, their curves, and their margins."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from assessment.figures.chart import Axis, Cell, Chart, Look, Series
from assessment.scoring.protocol import ALL, KNOWLEDGE, METRICS
from assessment.scoring.terms.aspects import aspect_label
from assessment.scoring.uncertainty.comparison import Comparison

Ranked = TypeVar("Ranked")

TOP = 10
KEYWORDS_SHOWN = 25
_CURVE_AXES = {
    "fmax": ("Recall", "Precision"),
    "wfmax": ("Weighted recall", "Weighted precision"),
    "micro_fmax": ("Micro recall", "Micro precision"),
    "micro_wfmax": ("Micro weighted recall", "Micro weighted precision"),
    "smin": ("Remaining uncertainty (bits)", "Misinformation (bits)"),
    "nsmin": ("Normalised remaining uncertainty", "Normalised misinformation"),
}


@dataclass(frozen=True)
class Method:
    name: str
    number: int  # among the benchmark's methods, which gives it one look in every figure
    is_baseline: bool = False

    @property
    def look(self) -> Look:
        return Look.numbered(self.number, self.is_baseline)


@dataclass(frozen=True)
class Standing:
    """One method's score on one leaderboard."""

    method: Method
    value: float
    coverage: float
    tau: float | None = None
    interval: tuple[float, float] | None = None
    curve: tuple[Sequence[float], Sequence[float]] | None = None


def top_ten(best_first: Iterable[Ranked], is_baseline: Callable[[Ranked], bool]) -> list[Ranked]:
    """As in CAFA's figures, the baselines follow the ten best methods."""
    ranked = list(best_first)
    return [one for one in ranked if not is_baseline(one)][:TOP] + list(filter(is_baseline, ranked))


def subject(aspect: str, knowledge: str, species: str, mode: str, proteins: int | None) -> str:
    """As “MFO, No Knowledge, full mode, n = 448”. `species` is a name, or empty for all."""
    group = "" if knowledge == ALL else KNOWLEDGE.get(knowledge, knowledge)
    size = f"n = {proteins:,}" if proteins else ""
    parts = (aspect_label(aspect), group, species, mode and f"{mode} mode", size)
    return ", ".join(filter(None, parts))


def baseline_note(methods: Iterable[Method], how: str = "dashed") -> str:
    return f" Baselines are {how}." * any(method.is_baseline for method in methods)


def ranking(about: str, metric: str, standings: Sequence[Standing]) -> Chart:
    facts = METRICS[metric]
    caption = f"Beside each bar are its {facts.label} and C, the share of the proteins that the "
    caption += "method covers." + baseline_note((one.method for one in standings), "hatched")
    if any(one.interval for one in standings):
        caption += " Whiskers are 95% bootstrap intervals."
    bars = [
        Series(
            one.method.name,
            one.method.look,
            [one.value],
            [row],
            whisker=one.interval,
            note=f"{one.value:.3f}, C {one.coverage:.2f}",
        )
        for row, one in enumerate(standings)
    ]
    x = Axis(f"{facts.label} ({'lower' if facts.lower_is_better else 'higher'} is better)")
    y = Axis(labels=[bar.name for bar in bars])
    title = f"Methods by {facts.label}"
    return Chart(f"{metric}-bars", "bars", title, about, caption, x, y, bars, has_legend=False)


def curves(about: str, metric: str, standings: Sequence[Standing]) -> Chart:
    facts = METRICS[metric]
    lines = [_curve(one, *one.curve, facts.lower_is_better) for one in standings if one.curve]
    reach = 1.0
    if metric == "smin":  # Misinformation soars at low thresholds, far from any optimum.
        ends = [one.curve[0][-1] for one in standings if one.curve]
        reach = 1.1 * max([0.1, *ends, *(max(line.optimum or (0, 0)) for line in lines)])
    x, y = (Axis(title, limits=(0, reach)) for title in _CURVE_AXES[metric])
    caption = f"The large marker is the threshold of each {facts.label}, which the legend gives."
    caption += baseline_note(one.method for one in standings)
    guides = [] if facts.lower_is_better else [_equal_f(tenths / 10) for tenths in range(1, 10)]
    caption += " Faint lines join equal F." * bool(guides)
    title = f"{y.title.removesuffix(' (bits)')} and {x.title.removesuffix(' (bits)').lower()}"
    return Chart(f"{metric}-curves", "lines", title, about, caption, x, y, lines, guides=guides)


def _curve(one: Standing, x: Sequence[float], y: Sequence[float], is_distance: bool) -> Series:
    # Where a method predicts nothing, it has no precision to draw.
    drawn = [place for place in range(len(x)) if is_distance or x[place] or y[place]]
    best = round((one.tau or 1) * len(x)) - 1
    return Series(
        f"{one.method.name}: {one.value:.3f}",
        one.method.look,
        [round(x[place], 5) for place in drawn],
        [round(y[place], 5) for place in drawn],
        hints=[f"threshold {(place + 1) / len(x):g}" for place in drawn],
        optimum=(x[best], y[best]),
    )


def _equal_f(f: float) -> tuple[list[float], list[float]]:
    recall = np.geomspace(f / (2 - f), 1, 30)
    return recall.round(4).tolist(), (f * recall / (2 * recall - f)).round(4).tolist()


def grid(
    about: str,
    metric: str,
    rows: Sequence[Method],
    columns: Sequence[Method],
    margins: Mapping[tuple[Method, Method], Comparison | None],
) -> Chart:
    widest = max([1e-9, *(abs(one.margin) for one in margins.values() if one)])
    cells = [
        Cell(i, j, f"{one.margin:+.3f}{'*' * one.is_decisive}", one.margin / widest)
        for i, row in enumerate(rows)
        for j, column in enumerate(columns)
        if (one := margins.get((row, column)))
    ]
    title = f"Head to head by {METRICS[metric].label}"
    caption = (
        "The mean margin of the row over the column, on the same resamples of the proteins. It is "
        "positive where the row is better, and has a star where its 95% interval excludes 0."
    )
    x, y = (Axis(labels=[method.name for method in side]) for side in (columns, rows))
    return Chart(f"{metric}-grid", "cells", title, about, caption, x, y, cells=cells)


def keyword_counts(best_first: Sequence[Iterable[str]]) -> list[tuple[str, int, int]]:
    """From each method's keywords: each word, and how many of all and of the ten best name it."""
    named = [{word.casefold() for word in words} for words in best_first]
    every, best = (Counter(w for words in part for w in words) for part in (named, named[:TOP]))
    return [(word, every[word], best[word]) for word in sorted(every, key=lambda w: (-every[w], w))]


def keywords(about: str, counts: Sequence[tuple[str, int, int]]) -> Chart:
    words, *numbers = zip(*counts[:KEYWORDS_SHOWN], strict=True)
    sets = zip(("All ranked methods", "The top ten"), numbers, (-0.2, 0.2), strict=True)
    bars = [
        Series(name, Look.numbered(i, bool(i)), x, [row + shift for row in range(len(words))])
        for i, (name, x, shift) in enumerate(sets)
    ]
    x, y = Axis("Methods", is_whole=True), Axis(labels=[word[:80] for word in words])
    caption = "How many methods name each keyword."
    return Chart("keywords", "bars", "Keywords", about, caption, x, y, bars, bar_thickness=0.4)


def ranks(
    about: str, metric: str, benchmarks: Sequence[str], of: Mapping[Method, Sequence[int | None]]
) -> Chart:
    lines = [Series(one.name, one.look, list(range(len(own))), own) for one, own in of.items()]
    last = max([1, *(rank or 1 for own in of.values() for rank in own)])
    x, y = Axis(labels=benchmarks), Axis("Rank", limits=(last + 0.5, 0.5), is_whole=True)
    caption = "Benchmarks differ in their proteins, so ranks are compared." + baseline_note(of)
    title = f"Ranks by {METRICS[metric].label}"
    return Chart(f"{metric}-ranks", "lines", title, about, caption, x, y, lines)
