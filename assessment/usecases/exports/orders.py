"""Whether a benchmark's report or archive is ready, and ordering one that is not."""

from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256

from django.contrib.auth.models import AnonymousUser
from django.db import transaction

from assessment import __version__
from assessment.figures.chart import file_stem
from assessment.jobs import job_queue
from assessment.models import Benchmark, DataFile, Export, Job, JobState, Queue
from assessment.models.job import OPEN_STATES
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.leaderboards.listing import Listing, roster_of

_AFTER_BUILDS = 1


@dataclass(frozen=True)
class Basis:
    """What the public may know of a benchmark's ranked methods."""

    benchmark: Benchmark
    ranked: list[Listing]  # the earliest first, which wins a tie
    shared: list[int]  # their submissions
    files: dict[str, str]  # checksums, by name

    @classmethod
    def of(cls, benchmark: Benchmark) -> "Basis":
        listed = roster_of(benchmark).listed.values()
        ranked = [one for one in listed if not one.unranked]
        ranked.sort(key=lambda one: (one.received, one.submission))
        public = access.predictions(AnonymousUser()).filter(benchmark=benchmark)
        shared = set(public.values_list("submission", flat=True)) & {r.submission for r in ranked}
        files = {data.name: data.sha256 for data in DataFile.of(benchmark).values()}
        return cls(benchmark, ranked, sorted(shared), files)

    @property
    def title(self) -> str:
        benchmark = self.benchmark
        name = f": {benchmark.name}" if benchmark.name else ""
        return f"{benchmark.challenge.title}, benchmark {benchmark.number}{name}"

    def checksum(self, kind: str, held: Collection[int]) -> str:
        """A report follows every change. An archive, which `held` these submissions, stays as it
        is unless something in it must be taken back.
        """
        facts: list[object]
        if kind == "report":
            facts = [(one.evaluation, one.drawn, one.team_name) for one in self.ranked]
            facts += [self.title, self.shared, self.files, __version__]
        else:
            own = (one for one in self.ranked if one.submission in held)
            facts = [(one.submission, one.method_name, one.team_name) for one in own]
            facts += [[one for one in self.shared if one in held], self.benchmark.licence]
        return sha256(repr(facts).encode()).hexdigest()


@dataclass(frozen=True)
class State:
    kind: str
    name: str  # of the file
    obstacle: str
    export: Export | None
    job: Job | None  # open, or failed

    @property
    def state(self) -> str:
        if self.obstacle or self.export:
            return "unavailable" if self.obstacle else "ready"
        return "absent" if not self.job else "coming" if self.job.is_open else "failed"


def file_name(benchmark: Benchmark, kind: str) -> str:
    return file_stem(benchmark.challenge.slug, "benchmark", benchmark.number, kind)


def state_of(benchmark: Benchmark, kind: str) -> State:
    name, basis = f"{file_name(benchmark, kind)}.zip", Basis.of(benchmark)
    jobs = Job.objects.filter(
        kind="export", arguments__benchmark=benchmark.pk, arguments__kind=kind
    )
    owed = jobs.filter(state__in=(*OPEN_STATES, JobState.FAILED), is_dismissed=False).last()
    made = benchmark.exports.filter(kind=kind).first()
    if made and benchmark.is_revealed and made.basis == basis.checksum(kind, made.submissions):
        return State(kind, name, "", made, None)
    return State(kind, name, obstacle_to(basis, kind), None, owed)


def obstacle_to(basis: Basis, kind: str) -> str:
    if not basis.benchmark.is_revealed:
        return f"A benchmark has no {kind} before it is revealed."
    if any(one.is_waiting for one in roster_of(basis.benchmark).missing):
        return "Some methods are still being scored."
    if not basis.ranked:
        return "No method is ranked on this benchmark."
    if kind == "archive" and not basis.benchmark.licence:
        return "The organisers have not chosen a licence for the archive."
    return ""


@transaction.atomic
def order(benchmark: Benchmark, kind: str) -> State:
    """One job at most, however many readers ask. An organiser retries one that has failed."""
    Benchmark.objects.select_for_update(no_key=True).get(pk=benchmark.pk)
    if (found := state_of(benchmark, kind)).obstacle:
        raise InputError(found.obstacle)
    if found.state == "absent":
        job_queue.enqueue(
            "export",
            challenge=benchmark.challenge,
            arguments={"benchmark": benchmark.pk, "kind": kind},
            queue=Queue.BUILDING,
            priority=_AFTER_BUILDS,
        )
    return state_of(benchmark, kind)
