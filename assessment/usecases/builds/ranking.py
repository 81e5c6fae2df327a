"""Until when a benchmark that is yet to be published will rank uploads, and whose."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from django.utils import timezone

from assessment.models import Build, Challenge
from assessment.models.challenge import is_late
from assessment.usecases.challenges import cutoffs, reveals
from assessment.usecases.challenges.consequences import Consequences, moves
from assessment.usecases.submissions import standings
from assessment.usecases.submissions.standings import ON_BOARDS, Standing


@dataclass(frozen=True)
class Forecast:
    challenge: Challenge
    cutoff: datetime | None
    ranked_teams: int
    post_hoc_teams: int  # all of whose uploads came after the cut-off
    moves: list[str]  # against what teams have been told

    def __str__(self) -> str:
        when = (
            f"by {self.challenge.local_time(self.cutoff)}" if self.cutoff else "before the reveal"
        )
        teams = self.ranked_teams + self.post_hoc_teams
        return (
            f"Uploads are ranked if they arrived {when}. Teams that will be ranked: "
            f"{self.ranked_teams:,} of {teams:,}. Teams with only post hoc uploads: "
            f"{self.post_hoc_teams:,}."
        )

    def consequences(self, reveal: bool) -> Consequences:
        notes = ["The benchmark is frozen for good, and every submission is scored on it."]
        if reveal:
            notes.append(f"It is revealed at once, before it has been scored. {reveals.FOR_GOOD}")
            if not all(
                is_late(timezone.now(), end) for end in (self.cutoff, self.challenge.cutoff)
            ):
                notes.append("The reveal ends the ranking: every later upload is post hoc.")
        return Consequences(notes, self.moves, [str(self)])


def forecasts(build: Build) -> dict[str, Forecast] | None:
    if not build.is_benchmark or not build.preview or build.published:
        return None
    return {"default": forecast(build), "private_truth": forecast(build, private_truth=True)}


def forecast(build: Build, private_truth: bool = False) -> Forecast:
    challenge, end = build.challenge, cutoff(build, private_truth)
    assert challenge
    uploads = [one for one in standings.candidates(challenge) if not one.is_from_organisers]
    told, then = (
        standings.expected(uploads, moment, challenge.final_methods)
        for moment in (challenge.cutoff, end)
    )
    listed = {upload.team for upload, standing in then.items() if standing in ON_BOARDS}
    ranked = {upload.team for upload, standing in then.items() if standing == Standing.RANKED}
    return Forecast(challenge, end, len(ranked), len(listed - ranked), moves(told, then))


def cutoff(build: Build, private_truth: bool = False) -> datetime | None:
    """The last moment at which a benchmark's truth could not be known. None means its reveal."""
    challenge = build.challenge
    assert challenge and build.preview
    t0_day, t1_day = (release["newest"] for release in build.preview["releases"])
    has_own_t0 = "t0_date" in build.options or build.files.filter(role="t0").exists()
    origin = build if has_own_t0 else challenge.origin
    announced = cutoffs.end_of_secrecy(challenge)
    if private_truth:
        return announced
    last_day = announced.date().isoformat() if announced else ""
    if released := build.options.get("public_from"):  # a series knows when its releases came
        until = min(filter(None, [announced, datetime.fromisoformat(released)]))
    elif cut := origin and origin.options.get("t0_date"):
        until = _end_of(cut)
    elif has_own_t0 and t0_day > last_day:  # a later round of a running assessment
        until = _end_of(t0_day)
    elif not t1_day or (announced and t1_day >= last_day):
        until = announced or build.created
    else:  # the whole truth was public before the deadline
        until = _end_of(t0_day) if t0_day else min(_end_of(t1_day), challenge.created)
    return min(until, build.created)


def _end_of(day: str) -> datetime:
    return datetime.combine(date.fromisoformat(day), time(23, 59, 59), UTC)
