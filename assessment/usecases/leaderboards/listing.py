"""Which evaluations a benchmark's boards list, under which names, and who is missing."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

from assessment.figures.boards import Method
from assessment.models import Benchmark, Challenge, Evaluation, Job, JobState, Team
from assessment.models.bulk import RawRows
from assessment.models.job import OPEN_STATES, UNREADABLE_FILE
from assessment.models.submission import READ_STATES
from assessment.models.team import public_method_name, public_team_name
from assessment.usecases import access
from assessment.usecases.submissions import standings
from assessment.usecases.submissions.standings import ON_BOARDS, Candidate, Standing


@dataclass(slots=True)
class Listing:
    """It holds public names alone."""

    evaluation: int
    submission: int
    method: int
    team: int
    method_name: str
    team_name: str
    is_baseline: bool
    is_from_organisers: bool
    variant: str
    received: datetime
    excuse: str  # why it counts, though it came late
    unranked: str | None  # why the rules give it no rank, if they give none
    curves: str  # the name of the evaluation's file
    resample_count: int
    number: int = 0  # on the benchmark, which gives it its look in figures
    distinction: str = ""  # from a method of the same name

    @property
    def is_post_hoc(self) -> bool:
        return self.unranked == Standing.POST_HOC

    @property
    def label(self) -> str:
        details = [self.distinction, self.variant, "post hoc" * self.is_post_hoc]
        detail = ", ".join(filter(None, details))
        return self.method_name + (f" ({detail})" if detail else "")

    @property
    def drawn(self) -> Method:
        return Method(self.label, self.number, self.is_baseline)


@dataclass(frozen=True)
class Missing:
    """An upload that belongs on the boards, and has no scores."""

    submission: int
    method_name: str
    team_name: str
    is_waiting: bool  # or else its scoring has failed

    def __str__(self) -> str:
        return f"{self.method_name} ({self.team_name})"


class Roster:
    """Get one from `roster_of`. Requests share it, so nothing in it may be changed."""

    def __init__(
        self,
        challenge: int,
        rules: tuple[datetime | None, int],
        uploads: RawRows,
        evaluations: RawRows,
    ) -> None:
        self._challenge, self._rules = challenge, rules
        self._uploads = list(map(Candidate._make, uploads))
        self._latest_evaluation = {row[0]: row[1:] for row in evaluations}

    @cached_property
    def listed(self) -> dict[int, Listing]:
        """By evaluation. An upload replaces an earlier one once it has been read."""
        read = [upload for upload in self._uploads if upload.state in READ_STATES]
        found = [
            self._listing(upload, standing)
            for upload, standing in self._on_boards(read).items()
            if upload.pk in self._latest_evaluation
        ]
        _tell_apart(found)
        return {listing.evaluation: listing for listing in found}

    @property
    def missing(self) -> list[Missing]:
        if all(upload.pk in self._latest_evaluation for upload in self._uploads):
            return []
        jobs = Job.objects.filter(challenge=self._challenge, kind="score")
        failed = jobs.filter(UNREADABLE_FILE, state=JobState.FAILED)
        unreadable = set(failed.values_list("submission", flat=True))
        waiting = set(jobs.filter(state__in=OPEN_STATES).values_list("submission", flat=True))
        readable = [upload for upload in self._uploads if upload.pk not in unreadable]
        read = [upload for upload in readable if upload.state in READ_STATES]
        return [
            Missing(upload.pk, *_public_names(upload), upload.pk in waiting)
            for upload in sorted({*self._on_boards(readable), *self._on_boards(read)})
            if upload.pk not in self._latest_evaluation
        ]

    def _on_boards(self, uploads: list[Candidate]) -> dict[Candidate, Standing]:
        found = standings.decide(uploads, *self._rules)
        return {upload: standing for upload, standing in found.items() if standing in ON_BOARDS}

    def _listing(self, upload: Candidate, standing: Standing) -> Listing:
        evaluation, curves, resample_count = self._latest_evaluation[upload.pk]
        method_name, team_name = _public_names(upload)
        return Listing(
            evaluation=evaluation,
            submission=upload.pk,
            method=upload.method,
            team=upload.team,
            method_name=method_name,
            team_name=team_name,
            is_baseline=upload.is_baseline,
            is_from_organisers=upload.is_from_organisers,
            variant=upload.variant,
            received=upload.received,
            excuse="" if standing == Standing.POST_HOC else upload.excuse,
            unranked=None if standing == Standing.RANKED else str(standing),
            curves=curves,
            resample_count=resample_count,
        )


def _tell_apart(listings: list[Listing]) -> None:
    """By number, and where labels are alike, by team or else by submission."""
    for number, one in enumerate(sorted(listings, key=lambda o: (o.is_post_hoc, o.submission))):
        one.number = number
    for distinction in ("{0.team_name}", "{0.team_name}, upload {0.submission}"):
        counts = Counter(labels := [one.label.casefold() for one in listings])
        for one, label in zip(listings, labels, strict=True):
            if counts[label] > 1:
                one.distinction = distinction.format(one)


_recent_roster = lru_cache(maxsize=8)(Roster)


def roster_of(benchmark: Benchmark, team: Team | None = None) -> Roster:
    """The records are read every time. Only if they differ is the roster worked out again."""
    own = {"submission__method__team": team} if team else {}
    scored = benchmark.evaluations.filter(**own).order_by("pk")
    evaluations = RawRows(scored.values_list("submission", "pk", "curves", "resample_count"))
    uploads = standings.candidate_rows(team or benchmark.challenge)
    rules = benchmark.cutoff, benchmark.challenge.final_methods
    return (Roster if team else _recent_roster)(benchmark.challenge_id, rules, uploads, evaluations)


def listing_of(evaluation: Evaluation) -> Listing | None:
    """None once its upload is replaced, withdrawn or scored again. It then gets no more work."""
    team = evaluation.submission.method.team
    return roster_of(evaluation.benchmark, team).listed.get(evaluation.pk)


def failed_in_view(user: access.Viewer, challenge: Challenge) -> set[int]:
    """Submissions that were read, and whose scoring failed on a benchmark that the user may see."""
    ended = challenge.jobs.filter(kind="score", state__in=(JobState.FAILED, JobState.CANCELLED))
    if not ended.filter(submission__state__in=READ_STATES).exists():
        return set()
    visible = access.benchmarks(user).filter(challenge=challenge, is_superseded=False)
    return {
        gap.submission
        for benchmark in filter(None, [*visible, access.live_benchmark(challenge)])
        for gap in roster_of(benchmark).missing
        if not gap.is_waiting
    }


def _public_names(upload: Candidate) -> tuple[str, str]:
    return (
        public_method_name(upload.method, upload.method_name, upload.is_anonymous),
        public_team_name(upload.team, upload.team_name, upload.is_anonymous),
    )
