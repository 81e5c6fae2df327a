"""Look closer at a leaderboard's entries: their curves, and their margins head to head."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import combinations

import numpy as np
from django.core.cache import caches

from assessment.figures.boards import top_ten
from assessment.scoring.errors import InputError
from assessment.scoring.uncertainty.comparison import Comparison, compare
from assessment.storage import store
from assessment.storage.curves import read_curve
from assessment.usecases.evaluations import orders, resamples
from assessment.usecases.leaderboards import uncertainty
from assessment.usecases.leaderboards.ranking import Entry
from assessment.usecases.leaderboards.selection import Selection, numbers_in

MOST_DRAWN = 40
GRID_METHODS = 12
SIDES = ("first", "second")


@dataclass(frozen=True)
class Curve:
    entry: Entry
    thresholds: list[float]
    x: list[float]
    y: list[float]


@dataclass(frozen=True)
class Grid:
    rows: list[tuple[Entry, list[tuple[Entry, Comparison | None]]]]
    is_coming: bool  # some of its cells


class NotReadyError(InputError):
    pass


def pick(entries: Sequence[Entry], submissions: Sequence[str]) -> list[Entry]:
    """Submissions by number. Each may also be a list with commas."""
    listed = {str(entry.listing.submission): entry for entry in entries}
    numbers = numbers_in(submissions)
    if unknown := next((number for number in numbers if number not in listed), None):
        raise InputError(f"Submission {unknown[:20]} is not on this leaderboard.")
    return [listed[number] for number in numbers]


def narrowed(selection: Selection, entries: Sequence[Entry]) -> Sequence[Entry]:
    """The chosen methods, if any are, in the board's order and with their ranks on it."""
    return sorted(pick(entries, selection.chosen), key=lambda entry: entry.order) or entries


def in_figure(selection: Selection, entries: Sequence[Entry]) -> Sequence[Entry]:
    if selection.chosen:
        return _few(narrowed(selection, entries))
    return top_ten((entry for entry in entries if entry.rank), lambda e: e.listing.is_baseline)


def _few(entries: Sequence[Entry]) -> Sequence[Entry]:
    if len(entries) > MOST_DRAWN:
        raise InputError(f"A figure has room for {MOST_DRAWN} methods. Choose fewer.")
    return entries


def ranked_first(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: not entry.rank)


def curves(selection: Selection, chosen: Sequence[Entry]) -> list[Curve]:
    count = selection.benchmark.protocol.threshold_count

    def read(entry: Entry) -> Curve | None:
        if (place := entry.score.curve_row) is None:
            return None
        x, y = read_curve(entry.listing.curves, place, count).tolist()
        return Curve(entry, (np.arange(1, count + 1) / count).tolist(), x, y)

    return list(filter(None, store().each(read, chosen)))


def usable(selection: Selection, entries: Sequence[Entry]) -> list[Entry]:
    has_interval = selection.metric_facts.has_interval
    return [entry for entry in entries if has_interval and entry.score.value is not None]


def head_to_head(
    selection: Selection, first: Sequence[Entry], second: Sequence[Entry], waits: bool
) -> Comparison:
    """A set of methods is compared by its mean."""
    if not first or not second:
        raise InputError("Choose at least one method for each side.")
    if not selection.metric_facts.has_interval:
        raise InputError("AuPRC has no intervals. Compare methods on another metric.")
    both = [*first, *second]
    for entry in both:
        if entry.score.value is None:
            label = selection.metric_facts.label
            raise InputError(f"{entry.listing.label} has no {label} on this board.")
    is_coming = _order_resamples(selection, both, waits)
    found = resamples.kept(entry.score.pk for entry in both)
    for entry in both:
        if entry.score.pk not in found and is_coming:
            raise NotReadyError(
                f"{entry.listing.label} has no intervals yet. Try again in a moment."
            )
        if entry.score.pk not in found:
            raise InputError(
                f"Resampling {entry.listing.label} failed. The organisers can see why."
            )
    ours, theirs = ([found[entry.score.pk] for entry in side] for side in (first, second))
    if outcome := compare(selection.metric, ours, theirs):
        return outcome
    raise InputError("These methods cover too few proteins to be compared in this mode.")


def grid(
    selection: Selection, entries: Sequence[Entry], waits: bool, sides: Sequence[list[Entry]] = ()
) -> Grid:
    """One side's methods against the other's. Without sides, each of the best against each."""
    best = ranked_first(usable(selection, narrowed(selection, entries)))[:GRID_METHODS]
    down, across = (usable(selection, one) for one in (sides if any(sides) else (best, best)))
    top = _few(list({entry.score.pk: entry for entry in (*down, *across)}.values()))
    # A file's name is never used twice, as a number may be after a restore.
    key = sha256(repr([(e.listing.curves, e.score.pk) for e in top]).encode()).hexdigest()
    margins, is_coming = caches["comparisons"].get(key), False
    if margins is None:
        is_coming = _order_resamples(selection, top, waits)
        found, margins = resamples.kept(entry.score.pk for entry in top), {}
        for first, second in combinations([e.score.pk for e in top if e.score.pk in found], 2):
            outcome = compare(selection.metric, [found[first]], [found[second]])
            margins[first, second] = outcome
            margins[second, first] = outcome and outcome.reversed()
        if len(found) == len(top):
            caches["comparisons"].set(key, margins)
    rows = [(a, [(b, margins.get((a.score.pk, b.score.pk))) for b in across]) for a in down]
    return Grid(rows, is_coming)


def _order_resamples(selection: Selection, entries: Sequence[Entry], waits: bool) -> bool:
    """Gives whether some are still coming."""

    def lacking() -> list[orders.Order]:
        kept = resamples.which_are_kept(entry.score.pk for entry in entries)
        absent = {e.score.pk: e for e in entries if e.score.pk not in kept}
        return [uncertainty.resampling(selection, entry, None, 0) for entry in absent.values()]

    return orders.is_coming(selection.benchmark, lacking, waits)
