"""Rank the methods of one leaderboard."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, F, QuerySet, Value, When, Window
from django.db.models.functions import RowNumber

from assessment.models import Benchmark, Score, Submission
from assessment.scoring.protocol import METRICS
from assessment.usecases import standing
from assessment.usecases.selecting import Selection
from assessment.usecases.standing import NOT_FINAL, POST_HOC

LOW_COVERAGE, UNDEFINED = "low_coverage", "undefined"
UNRANKED = (POST_HOC, NOT_FINAL, LOW_COVERAGE, UNDEFINED)
LEADERBOARD = ("board", "mode", "metric")  # the fields that the scores of one have in common
_LOWER_IS_BETTER = [name for name, metric in METRICS.items() if metric.lower_is_better]
_BEST_FIRST = (
    Case(When(metric__in=_LOWER_IS_BETTER, then="value"), default=-F("value")),
    F("evaluation__submission__received"),
    F("evaluation__submission"),
)
_SHOWN = [
    f"evaluation__{name}"
    for name in (
        *("curves", "resamples", "resample_count"),
        *(f"submission__{f}" for f in ("received", "variant", "keywords", "is_from_organisers")),
        *(
            f"submission__method__{f}"
            for f in ("name", "is_baseline", "team__name", "team__is_anonymous")
        ),
    )
]
_SAME = 1e-12  # values this close differ only by the order in which they were summed


@dataclass
class Entry:
    score: Score
    is_post_hoc: bool
    unranked: str | None  # the reason
    rank: int | None = None
    ties_leader: bool | None = None  # unknown until both have been resampled

    @property
    def submission(self) -> Submission:
        return self.score.evaluation.submission

    @property
    def label(self) -> str:
        submission = self.submission
        notes = [submission.variant, "post hoc" * self.is_post_hoc]
        detail = ", ".join(filter(None, notes))
        return submission.method.public_name + (f" ({detail})" if detail else "")


def ranked_entries(selection: Selection) -> list[Entry]:
    """Best first. Post hoc entries stand where their value puts them, without taking a rank."""
    listed = standing.listed_evaluations(selection.benchmark)
    scores = (
        _scores_of(listed, selection.benchmark)
        .filter(board=selection.board, mode=selection.mode, metric=selection.metric)
        .select_related("evaluation__submission__method__team")
        .only(*(field.name for field in Score._meta.fields), *_SHOWN)
    )
    entries = []
    for score in scores.order_by(*_BEST_FIRST):
        by_rules = listed[score.evaluation_id]
        entries.append(Entry(score, by_rules == POST_HOC, score.flaw or by_rules))
    entries.sort(key=lambda entry: (entry.unranked == UNDEFINED, entry.unranked == LOW_COVERAGE))
    entries = _best_of_each_team(entries) if selection.methods == "best" else entries
    _give_ranks([entry for entry in entries if not entry.unranked])
    return entries


def leaders(benchmark: Benchmark, listed: Mapping[int, str | None]) -> QuerySet[Score]:
    """The first ranked score of each of a benchmark's leaderboards."""
    ranked = _scores_of([pk for pk, reason in listed.items() if not reason], benchmark)
    place = Window(RowNumber(), partition_by=LEADERBOARD, order_by=_BEST_FIRST)
    first: QuerySet[Score] = ranked.filter(flaw=None).alias(place=place).filter(place=1)
    return first


def _scores_of(evaluations: Iterable[int], benchmark: Benchmark) -> QuerySet[Any]:
    """`flaw` says why the score itself can take no rank, if it cannot."""
    minimum = benchmark.protocol.min_partial_coverage
    flaw = Case(
        When(value=None, then=Value(UNDEFINED)),
        When(mode="partial", coverage__lt=minimum, then=Value(LOW_COVERAGE)),
    )
    return Score.objects.filter(evaluation__in=list(evaluations)).annotate(flaw=flaw)


def _best_of_each_team(entries: list[Entry]) -> list[Entry]:
    best: dict[int, Entry] = {}
    for entry in sorted(entries, key=lambda entry: bool(entry.unranked)):
        best.setdefault(entry.submission.method.team_id, entry)
    chosen = {entry.score.pk for entry in best.values()}
    return [e for e in entries if e.score.pk in chosen or e.submission.is_from_organisers]


def _give_ranks(entries: list[Entry]) -> None:
    """Equal values share a rank, and the next rank is skipped."""
    above = None
    for place, entry in enumerate(entries, 1):
        is_level = above and math.isclose(
            above.score.value or 0, entry.score.value or 0, rel_tol=_SAME, abs_tol=_SAME
        )
        entry.rank = above.rank if above and is_level else place
        above = entry
