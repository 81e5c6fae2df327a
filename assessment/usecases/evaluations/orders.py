"""Order intervals and analyses from the workers, when a reader first wants them.

Each job is about one evaluation, so it is short, and a fault in it holds up no other.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from threading import BoundedSemaphore
from typing import Any, NamedTuple

from django.db import OperationalError, transaction
from django.db.models import QuerySet

from assessment.jobs import job_queue
from assessment.models import Benchmark, Job, JobState, Queue, Worker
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
    priority: int = 0

    @property
    def key(self) -> tuple[str, int, str]:
        return self.kind, self.submission, repr(sorted(self.arguments.items()))


def place(benchmark: Benchmark, orders: Sequence[Order]) -> list[Order]:
    """Queue those that are not queued yet. Gives those whose jobs have failed.

    A failed job is not tried again for each reader: an organiser retries it.
    """
    if not orders:
        return []
    jobs = _jobs(benchmark).filter(
        state__in=(*OPEN_STATES, JobState.FAILED),
        submission__in={order.submission for order in orders},
    )
    known = {
        Order(*order).key: (pk, state, order[-1])
        for pk, state, *order in jobs.values_list("pk", "state", *Order._fields)
    }
    new, overtaken, failed = [], [], []
    for order in orders:
        pk, state, priority = known.get(order.key, (None, None, None))
        if state == JobState.FAILED:
            failed.append(order)
        elif not pk or (state == JobState.QUEUED and priority > order.priority):
            new.append(_job(benchmark, order))
            overtaken += [pk] * bool(pk)
    if new:
        # A page can be shown while nothing can be written, and the next reader orders again.
        with suppress(OperationalError), transaction.atomic():
            Job.objects.bulk_create(new)
            waiting = Job.objects.filter(queue=Queue.ANALYSIS, state=JobState.QUEUED)
            for_readers = waiting.filter(priority__lt=PER_READER).order_by("priority", "-pk")
            dropped = for_readers.values_list("pk", flat=True)[MOST_FOR_READERS:]
            waiting.filter(pk__in=[*overtaken, *dropped]).delete()
    return failed


def place_ahead_of_time(benchmark: Benchmark, orders: Sequence[Order]) -> None:
    """Instead of the earlier such orders, which were for boards as they stood then."""
    wanted = {order.key for order in orders}
    earlier = _jobs(benchmark).filter(
        kind="resamples",
        state=JobState.QUEUED,
        priority__gte=AHEAD_OF_TIME,
        arguments__benchmark=benchmark.pk,
    )
    rows = earlier.values_list("pk", *Order._fields)
    if outdated := [pk for pk, *order in rows if Order(*order).key not in wanted]:
        Job.objects.filter(pk__in=outdated, state=JobState.QUEUED).delete()
    place(benchmark, orders)


def analyses(benchmark: Benchmark, of: Iterable[Listing], priority: int) -> list[Order]:
    wanted = () if benchmark.challenge.is_screen else of
    return [
        Order("analysis", one.submission, {"evaluation": one.evaluation}, priority)
        for one in wanted
    ]


def are_coming(benchmark: Benchmark, orders: Sequence[Order]) -> bool:
    """Place a reader's orders, or as many as one reader may."""
    return len(place(benchmark, placed := orders[:PER_READER])) < len(placed)


def plan_default_boards(benchmark: Benchmark) -> None:
    """Call this in the transaction that stores new scores."""
    planning: dict[str, Any] = {"kind": "default boards", "arguments": {"benchmark": benchmark.pk}}
    # Locked, so that no worker begins it before those scores can be seen.
    if not _jobs(benchmark).filter(state=JobState.QUEUED, **planning).select_for_update()[:1]:
        job_queue.enqueue(
            challenge=benchmark.challenge, queue=Queue.ANALYSIS, priority=PLANNING, **planning
        )


def wait_until(is_ready: Callable[[], bool]) -> bool:
    """For an answer that cannot be filled in later. Gives whether it became ready in time."""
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


def _jobs(benchmark: Benchmark) -> QuerySet[Job]:
    return Job.objects.filter(queue=Queue.ANALYSIS, challenge=benchmark.challenge_id)


def _job(benchmark: Benchmark, order: Order) -> Job:
    """It needs no message: a supervisor wakes an idle worker within a second."""
    return Job(
        kind=order.kind,
        challenge_id=benchmark.challenge_id,
        submission_id=order.submission,
        arguments=order.arguments,
        queue=Queue.ANALYSIS,
        priority=order.priority,
    )
