"""Rank the methods of one leaderboard."""

import math
from dataclasses import dataclass

from django.core.cache import caches

from assessment.models import Score, Submission
from assessment.scoring.comparison import is_decisive
from assessment.stores import store
from assessment.usecases import standing
from assessment.usecases.selecting import Selection
from assessment.usecases.standing import NOT_FINAL, POST_HOC

LOW_COVERAGE, UNDEFINED = "low_coverage", "undefined"
UNRANKED = (POST_HOC, NOT_FINAL, LOW_COVERAGE, UNDEFINED)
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


def leaderboard(selection: Selection) -> list[Entry]:
    entries = ranked_entries(selection)
    mark_ties_with_leader(entries, selection.metric)
    return entries


def ranked_entries(selection: Selection) -> list[Entry]:
    """Best first. Post hoc entries stand where their value puts them, without taking a rank."""
    listed = standing.listed_evaluations(selection.benchmark)
    scores = selection.board.scores.filter(
        mode=selection.mode, metric=selection.metric, evaluation__in=list(listed)
    ).select_related("evaluation__submission__method__team")
    scores = scores.only(*(field.name for field in Score._meta.fields), *_SHOWN)

    minimum = selection.benchmark.protocol.min_partial_coverage
    entries = []
    for score in scores:
        reasons = {
            UNDEFINED: score.value is None,
            LOW_COVERAGE: selection.mode == "partial" and score.coverage < minimum,
        }
        by_rules = listed[score.evaluation_id]
        reason = next((reason for reason, holds in reasons.items() if holds), by_rules)
        entries.append(Entry(score, by_rules == POST_HOC, reason))

    sign = 1 if selection.metric_facts.lower_is_better else -1
    entries.sort(
        key=lambda entry: (
            entry.unranked == UNDEFINED,
            entry.unranked == LOW_COVERAGE,
            sign * (entry.score.value or 0),
            entry.submission.received,
            entry.submission.pk,
        )
    )
    entries = _best_of_each_team(entries) if selection.methods == "best" else entries
    _give_ranks([entry for entry in entries if not entry.unranked])
    return entries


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


def mark_ties_with_leader(entries: list[Entry], metric: str) -> None:
    """A method ties with the leader if the 95% interval of their paired margin holds 0."""
    leader = next((entry.score for entry in entries if entry.rank), None)
    if not leader or (leading := leader.resampled()) is None:
        return
    rivals = {
        f"{metric}:{leader.resamples_key}:{entry.score.resamples_key}": entry
        for entry in entries
        if entry.unranked in (None, POST_HOC, NOT_FINAL) and entry.score.resamples_row is not None
    }
    known = caches["comparisons"].get_many(rivals)
    unknown, found = [key for key in rivals if key not in known], {}
    resampled = store().each(Score.resampled, [rivals[key].score for key in unknown])
    for key, samples in zip(unknown, resampled, strict=True):
        differs = None if samples is None else is_decisive(metric, leading, samples)
        found[key] = None if differs is None else not differs
    caches["comparisons"].set_many(found)
    for key, ties in (known | found).items():
        rivals[key].ties_leader = ties
