"""How the site is doing: its services, its queues, and the jobs that have failed."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from celery import current_app
from django.conf import settings
from django.db.models import Count, Exists, IntegerField, Min, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Now
from django.db.models.lookups import Exact

from assessment.models import Job, JobState, Queue, Worker
from assessment.models.job import OPEN_STATES
from assessment.stores import store
from assessment.usecases import access, outages

logger = logging.getLogger(__name__)

_FORGOTTEN_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class QueueState:
    name: str
    workers: int  # jobs that can run at once
    running: int = 0
    waiting: int = 0
    oldest: datetime | None = None  # of those that wait

    @property
    def is_unserved(self) -> bool:
        return bool(self.waiting + self.running) and not self.workers


def queues() -> list[QueueState]:
    """Of the whole site, since every challenge waits for the same workers."""
    is_waiting = Q(state=JobState.QUEUED)
    counts = (
        Job.objects.filter(state__in=OPEN_STATES)
        .values_list("queue")
        .annotate(
            running=Count("pk", filter=~is_waiting),
            waiting=Count("pk", filter=is_waiting),
            oldest=Min("created", filter=is_waiting),
        )
    )
    owed = {row[0]: row[1:] for row in counts}
    workers = dict(Worker.present().order_by().values_list("queue").annotate(Sum("concurrency")))
    return [QueueState(name, workers.get(name, 0), *owed.get(name, ())) for name in Queue.values]


def failures(user: access.Viewer) -> QuerySet[Job]:
    """Those that an organiser can do something about: not a team's bad files, nor work redone."""
    failed = access.jobs(user).filter(state=JobState.FAILED)
    of_a_team = Q(kind="score", is_input_at_fault=True, submission__is_from_organisers=False)
    same = [
        Exact(
            Coalesce(name, 0, output_field=IntegerField()),
            Coalesce(OuterRef(name), name, 0, output_field=IntegerField()),
        )
        for name in ("challenge", "build", "submission")
    ]
    same_order = Q(arguments=OuterRef("arguments")) | Q(kind="publish")
    redone = Job.objects.filter(
        *same, same_order, kind=OuterRef("kind"), pk__gt=OuterRef("pk"), state=JobState.DONE
    )
    return failed.exclude(of_a_team).exclude(Exists(redone)).order_by("-finished")


def report_presence(concurrency_by_queue: Mapping[str, int]) -> None:
    for queue, concurrency in concurrency_by_queue.items():
        facts = {"concurrency": concurrency, "free_bytes": outages.free_bytes(), "seen": Now()}
        own = {"name": settings.WORKER_NAME, "queue": queue}
        if not Worker.objects.filter(**own).update(**facts):
            Worker.objects.create(**own, **facts)
            Worker.objects.filter(seen__lt=Now() - _FORGOTTEN_AFTER).delete()


def health(checks: Mapping[str, Callable[[], bool]]) -> dict[str, bool]:
    return {name: _passes(name, check) for name, check in checks.items()}


def _passes(name: str, check: Callable[[], bool]) -> bool:
    try:
        return check()
    except Exception as error:  # each service has errors of its own
        logger.warning("The health check of the %s failed: %s", name, error)
        return False


def _database_answers() -> bool:
    return Job.objects.filter(pk=0).count() == 0


def _storage_answers() -> bool:
    return not store().listing("health")


def _broker_answers() -> bool:
    with current_app.connection_for_write() as broker:
        return bool(broker.ensure_connection(max_retries=0).connected)


def _disks_have_room() -> bool:
    free = [outages.free_bytes(), *Worker.present().values_list("free_bytes", flat=True)]
    return min(free) >= outages.RESERVED_BYTES


def _queues_are_served() -> bool:
    states = {state.name: state for state in queues()}
    return bool(states[Queue.SCORING].workers) and not any(s.is_unserved for s in states.values())


TO_SERVE_PAGES = {"database": _database_answers}
EVERYTHING = TO_SERVE_PAGES | {
    "storage": _storage_answers,
    "broker": _broker_answers,
    "disks": _disks_have_room,
    "workers": _queues_are_served,
}
