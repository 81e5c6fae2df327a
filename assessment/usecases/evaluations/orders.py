"""Order intervals and analyses from the workers, when a reader first wants them.

Each job is about one evaluation on at most one board, so that none takes long.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from threading import BoundedSemaphore
from typing import Any, NamedTuple

from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from assessment.jobs import job_queue
from assessment.models import Benchmark, Job, JobState, Queue, Worker
from assessment.models.bulk import one_of
from assessment.models.job import OPEN_STATES
from assessment.usecases.leaderboards.listing import Listing

# A job's priority is its place in what a reader sees, so every reader's first rows go first.
PER_READER = 120
PLANNING = PER_READER
AHEAD_OF_TIME = PLANNING + 1  # plus the place on the board
ASKED_ANALYSIS, UNASKED_ANALYSIS = 10, 1000
MOST_FOR_READERS = 1000  # jobs that wait; past that, the least urgent are dropped

WAIT_SECONDS = 20
_waiting_requests = BoundedSemaphore(8)  # of a web process's threads


class Order(NamedTuple):
    kind: str
    submission: int
    arguments: dict[str, Any]
    priority: int

    @property
    def key(self) -> tuple[str, int, str]:
        return self.kind, self.submission, repr(sorted(self.arguments.items()))


def order(benchmark: Benchmark, kind: str, of: Listing, priority: int, **arguments: Any) -> Order:
    return Order(kind, of.submission, {"benchmark": benchmark.pk, **arguments}, priority)


def analyses(benchmark: Benchmark, of: Iterable[Listing], priority: int) -> list[Order]:
    wanted = () if benchmark.challenge.is_screen else of
    return [
        order(benchmark, "analysis", one, priority, evaluation=one.evaluation) for one in wanted
    ]


def place(benchmark: Benchmark, orders: Sequence[Order], most: int = PER_READER) -> list[Order]:
    """Queue the first so many, unless they are queued already. Gives those that are coming.

    A failed job is not tried again for each reader: an organiser retries it.
    """
    coming, new, _ = _sort_out(benchmark, orders, most)
    if new:
        # A page can be shown while nothing can be written, and the next reader orders again.
        with suppress(OperationalError), transaction.atomic():
            _take_turn(benchmark)
            _, new, overtaken = _sort_out(benchmark, new, most)
            Job.objects.bulk_create(_job(benchmark, one) for one in new)
            waiting = Job.objects.filter(queue=Queue.ANALYSIS, state=JobState.QUEUED)
            for_readers = waiting.filter(priority__lt=PER_READER).order_by("priority", "-pk")
            dropped = for_readers.values_list("pk", flat=True)[MOST_FOR_READERS:]
            waiting.filter(pk__in=[*overtaken, *dropped]).delete()
    return coming


def place_ahead_of_time(benchmark: Benchmark, orders: Sequence[Order]) -> None:
    """Call this in a transaction. They replace those for the boards as they stood earlier."""
    _take_turn(benchmark)
    wanted, waiting = {one.key for one in orders}, _jobs(benchmark).filter(state=JobState.QUEUED)
    earlier = waiting.filter(priority__gte=AHEAD_OF_TIME).values_list("pk", *Order._fields)
    waiting.filter(pk__in=[pk for pk, *one in earlier if Order(*one).key not in wanted]).delete()
    place(benchmark, orders, len(orders))


def plan_default_boards(benchmark: Benchmark) -> None:
    """Call this in the transaction that stores new scores, with the challenge locked."""
    planning = _jobs(benchmark).filter(state=JobState.QUEUED, kind="default boards")
    # Locked, so that no worker begins it before those scores can be seen.
    if not planning.select_for_update()[:1]:
        job_queue.enqueue(
            "default boards",
            challenge=benchmark.challenge,
            arguments={"benchmark": benchmark.pk},
            queue=Queue.ANALYSIS,
            priority=PLANNING,
        )


def is_coming(benchmark: Benchmark, lacking: Callable[[], Sequence[Order]], waits: bool) -> bool:
    """Order what is lacking. An answer that cannot be filled in later `waits` a while for it."""

    def is_settled() -> bool:
        return not place(benchmark, lacking())

    return not (wait_until(is_settled) if waits else is_settled())


def wait_until(is_ready: Callable[[], bool]) -> bool:
    """Gives whether it became ready in time."""
    if is_ready():
        return True
    workers = Worker.present().filter(queue=Queue.ANALYSIS)
    if not workers.exists() or not _waiting_requests.acquire(blocking=False):
        return False
    try:
        end = time.monotonic() + WAIT_SECONDS
        while not (has_come := is_ready()) and time.monotonic() < end:
            time.sleep(0.25)
        return has_come
    finally:
        _waiting_requests.release()


def sweep() -> None:
    """Forget the orders that were met more than a day ago, a few at a time."""
    met = Job.objects.filter(state=JobState.DONE, queue=Queue.ANALYSIS).exclude(submission=None)
    old = met.filter(finished__lt=timezone.now() - timedelta(days=1))
    if some := list(old.values_list("pk", flat=True)[:2000]):
        Job.objects.filter(pk__in=some).delete()


def _sort_out(
    benchmark: Benchmark, orders: Sequence[Order], most: int
) -> tuple[list[Order], list[Order], list[int]]:
    """The orders that are coming, those that need a new job, and the jobs that these overtake."""
    jobs = _jobs(benchmark).filter(state__in=(*OPEN_STATES, JobState.FAILED))
    # Only the benchmark's truth can be the input at fault, and then every job would be refused.
    if not orders or jobs.filter(is_input_at_fault=True).exists():
        return [], [], []
    alike = jobs.filter(submission__in=one_of({one.submission for one in orders}))
    known = {
        Order(*one).key: (pk, state, one[-1])
        for pk, state, *one in alike.values_list("pk", "state", *Order._fields)
    }
    coming, new, overtaken = list[Order](), [], []
    for one in orders:
        pk, state, priority = known.get(one.key, (None, None, None))
        if state == JobState.FAILED or len(coming) == most:
            continue
        coming.append(one)
        if pk is None:
            new.append(one)
        elif state == JobState.QUEUED and priority > one.priority:
            new.append(one)
            overtaken.append(pk)
    return coming, new, overtaken


def _take_turn(benchmark: Benchmark) -> None:
    """Or readers who arrive together would each order the same."""
    Benchmark.objects.select_for_update(no_key=True).get(pk=benchmark.pk)


def _jobs(benchmark: Benchmark) -> QuerySet[Job]:
    return Job.objects.filter(queue=Queue.ANALYSIS, arguments__benchmark=benchmark.pk)


def _job(benchmark: Benchmark, one: Order) -> Job:
    """It needs no message: a supervisor wakes an idle worker within a second."""
    return Job(
        kind=one.kind,
        challenge_id=benchmark.challenge_id,
        submission_id=one.submission,
        arguments=one.arguments,
        queue=Queue.ANALYSIS,
        priority=one.priority,
    )
