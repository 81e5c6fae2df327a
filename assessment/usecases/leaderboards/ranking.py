"""Rank the methods of one leaderboard."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from assessment.models import Score
from assessment.models.bulk import one_of
from assessment.scoring.protocol import METRICS, Protocol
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
    scores = selection.board.scores.filter(mode=selection.mode, metric=selection.metric)
    found = _entries_of(scores, selection.roster.listed, selection.benchmark.protocol)
    entries = sorted(found, key=lambda entry: entry.order)
    entries = _best_of_each_team(entries) if selection.methods == "best" else entries
    ranked = [entry for entry in entries if not entry.unranked]
    for entry, rank in zip(ranked, ranks(e.score.value or 0 for e in ranked), strict=True):
        entry.rank = rank
    for entry in entries if ranked else ():
        if entry.is_comparable and entry.score.compared_with == ranked[0].score.evaluation:
            entry.ties_leader = entry.score.is_tied
    return entries


def _entries_of(
    scores: QuerySet[Score], listed: Mapping[int, Listing], protocol: Protocol
) -> Iterator[Entry]:
    """Those of some scores that are listed, not yet ranked."""
    rows = scores.filter(evaluation__in=one_of(listed)).values_list(*ScoreRow._fields)
    for score in map(ScoreRow._make, rows):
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
