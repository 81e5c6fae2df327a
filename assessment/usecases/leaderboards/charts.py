"""A leaderboard's figures, described from its stored scores."""

from collections.abc import Iterator, Mapping, Sequence

from assessment.figures import analyses, boards, sets
from assessment.figures.boards import Standing
from assessment.figures.chart import Chart
from assessment.models import Profile
from assessment.scoring.protocol import ALL
from assessment.scoring.terms.aspects import OVERALL
from assessment.usecases.leaderboards import comparisons, figures, history
from assessment.usecases.leaderboards.ranking import Entry
from assessment.usecases.leaderboards.selection import Selection


def bars(selection: Selection, entries: Sequence[Entry]) -> Iterator[Chart]:
    shown = [e for e in comparisons.in_figure(selection, entries) if e.score.value is not None]
    if shown:
        yield boards.ranking(selection.subject, selection.metric, list(map(_standing, shown)))


def curves(selection: Selection, entries: Sequence[Entry]) -> Iterator[Chart]:
    if found := comparisons.curves(selection, comparisons.in_figure(selection, entries)):
        standings = [_standing(curve.entry, (curve.x, curve.y)) for curve in found]
        yield boards.curves(selection.subject, selection.metric, standings)


def grid(selection: Selection, found: comparisons.Grid) -> Iterator[Chart]:
    margins = {
        (row.listing.drawn, column.listing.drawn): margin
        for row, cells in found.rows
        for column, margin in cells
    }
    if any(margins.values()):
        rows, columns = (list(dict.fromkeys(side)) for side in zip(*margins, strict=True))
        yield boards.grid(selection.subject, selection.metric, rows, columns, margins)


def analysed(selection: Selection, entries: Sequence[Entry]) -> Iterator[Chart]:
    """`selection` is of all species, in full mode."""
    shown, about = comparisons.in_figure(selection, entries), selection.subject
    found = figures.analysed(selection, shown, "bins")
    yield from analyses.by_bin(about, {e.listing.drawn: own for e, own in found})
    found = figures.analysed(selection, shown, "calibration")
    if scored := {entry.listing.drawn: own for entry, own in found if own}:
        yield analyses.calibration(about, scored)
    stored = Profile.objects.filter(benchmark=selection.benchmark).values_list("sets", flat=True)
    wanted = selection.board.aspect
    yield from sets.charts([s for own in stored for s in own if wanted in (s["aspect"], OVERALL)])
    if counts := figures.keywords(entries):
        yield boards.keywords(about, counts)


def ranks(
    selection: Selection, columns: Sequence[Selection], histories: Sequence[history.MethodHistory]
) -> Iterator[Chart]:
    ranked = [one for one in histories if any(one.ranks)]
    shown = ranked if selection.chosen else boards.top_ten(ranked, lambda h: h.listing.is_baseline)
    of: Mapping[boards.Method, list[int | None]] = {one.listing.drawn: one.ranks for one in shown}
    board = selection.board
    species = "" if board.species == ALL else board.species_name
    about = boards.subject(board.aspect, board.knowledge, species, selection.mode, None)
    if of:
        yield boards.ranks(about, selection.metric, [one.benchmark.label for one in columns], of)


def _standing(entry: Entry, curve: tuple[list[float], list[float]] | None = None) -> Standing:
    score = entry.score
    bounds = None if score.low is None or score.high is None else (score.low, score.high)
    return Standing(entry.listing.drawn, score.value or 0, score.coverage, score.tau, bounds, curve)
