"""Rank the methods of one leaderboard."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from assessment.models.bulk import one_of
from assessment.scoring.protocol import METRICS
from assessment.scoring.ranks import ranks
from assessment.usecases.leaderboards.listing import Listing
from assessment.usecases.leaderboards.selection import Selection
from assessment.usecases.submissions.standings import ON_BOARDS, Standing

LOW_COVERAGE, UNDEFINED = "low_coverage", "undefined"
UNRANKED = (*(one.value for one in ON_BOARDS if one != Standing.RANKED), LOW_COVERAGE, UNDEFINED)


class ScoreRow(NamedTuple):
    """The columns of a Score."""

    pk: int
    evaluation: int
    mode: str
    metric: str
    coverage: float
    value: float | None
    tau: float | None
    low: float | None
    high: float | None
    curve_row: int | None
    is_resampled: bool
    compared_with: int | None
    is_tied: bool | None


@dataclass(slots=True)
class Entry:
    score: ScoreRow
    listing: Listing
    unranked: str | None  # the reason
    rank: int | None = None
    ties_leader: bool | None = None  # unknown until a worker has compared the two
    is_coming: bool = False  # its interval

    @property
    def is_comparable(self) -> bool:
        """With the leader, which is compared with itself too."""
        return self.unranked not in (LOW_COVERAGE, UNDEFINED)

    @property
    def order(self) -> tuple[bool, bool, float, datetime, int]:
        """The lowest goes first."""
        value, listing = self.score.value or 0, self.listing
        return (
            self.unranked == UNDEFINED,
            self.unranked == LOW_COVERAGE,
            value if METRICS[self.score.metric].lower_is_better else -value,
            listing.received,
            listing.submission,
        )


def ranked_entries(selection: Selection) -> list[Entry]:
    """Best first. Post hoc entries stand where their value puts them, without taking a rank."""
    ranking = _ranking(selection)
    resampled = {score.pk: score for score in _scores(selection, is_resampled=True)}
    entries = [
        Entry(resampled.get(e.score.pk, e.score), e.listing, e.unranked, e.rank) for e in ranking
    ]
    if leader := next((entry for entry in entries if entry.rank), None):
        for entry in entries:
            if entry.score.compared_with == leader.score.evaluation and entry.is_comparable:
                entry.ties_leader = entry.score.is_tied
    return entries


def _identity(of: Selection) -> Hashable:
    least_coverage = of.benchmark.protocol.min_partial_coverage
    return of.roster, of.board.pk, of.mode, of.metric, of.methods, least_coverage


@cached(LRUCache(16), _identity, Lock())
def _ranking(selection: Selection) -> list[Entry]:
    """It holds while the roster does, since a stored score changes only by being resampled."""
    entries = sorted(_listed_entries(selection), key=lambda entry: entry.order)
    entries = _best_of_each_team(entries) if selection.methods == "best" else entries
    ranked = [entry for entry in entries if not entry.unranked]
    for entry, rank in zip(ranked, ranks(e.score.value or 0 for e in ranked), strict=True):
        entry.rank = rank
    return entries


def _scores(selection: Selection, **conditions: object) -> Iterator[ScoreRow]:
    scores = selection.board.scores.filter(mode=selection.mode, metric=selection.metric)
    return map(ScoreRow._make, scores.filter(**conditions).values_list(*ScoreRow._fields))


def _listed_entries(selection: Selection) -> Iterator[Entry]:
    listed, protocol = selection.roster.listed, selection.benchmark.protocol
    for score in _scores(selection, evaluation__in=one_of(listed)):
        listing = listed[score.evaluation]
        if score.value is None:
            yield Entry(score, listing, UNDEFINED)
        elif score.mode == "partial" and score.coverage < protocol.min_partial_coverage:
            yield Entry(score, listing, LOW_COVERAGE)
        else:
            yield Entry(score, listing, listing.unranked)


def _best_of_each_team(entries: list[Entry]) -> list[Entry]:
    best: dict[int, Entry] = {}
    for entry in sorted(entries, key=lambda entry: bool(entry.unranked)):
        best.setdefault(entry.listing.team, entry)
    return [e for e in entries if best[e.listing.team] is e or e.listing.is_from_organisers]
