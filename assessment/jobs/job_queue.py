"""Queue, close and retry jobs. `runner` is the worker's side."""

import logging
from datetime import timedelta
from functools import partial
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from django.dispatch import Signal
from django.utils import timezone

from assessment.models.job import OPEN_STATES, Job, JobState, Queue

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
PAUSE = timedelta(seconds=3)
OUTAGE_PAUSE = timedelta(seconds=10)
LONGEST_OUTAGE = timedelta(hours=12)
LEASE_GRACE = timedelta(seconds=6)
_LONGEST_COUNTED_RUN = timedelta(hours=1)  # so that a long run outlives many short outages


# Sent with `job`, inside the transaction, so that what waits for a job can follow it.
job_requeued = Signal()
job_closed = Signal()  # without its result


def enqueue(kind: str, **fields: Any) -> Job:
    job = Job.objects.create(kind=kind, **fields)
    # Behind other jobs it needs no message, since a worker goes on until its queue is empty.
    if not Job.objects.filter(queue=job.queue, state=JobState.QUEUED, pk__lt=job.pk).exists():
        transaction.on_commit(partial(wake, job.queue))
    return job


def wake(queue: str) -> bool:
    """Whether the broker took the message. If not, the job is still safe in the database."""
    if queue == Queue.MAIL:  # `cafa serve` looks for it every second
        return True
    try:
        current_app.send_task("assessment.tasks.work", [queue], queue=queue)
    except Exception as error:  # each transport has errors of its own
        logger.debug("Could not reach the broker: %s", error)
        return False
    return True


def claimable() -> QuerySet[Job]:
    """Jobs that are queued and due, or whose worker has fallen silent."""
    due = Q(state=JobState.QUEUED) & (Q(not_before=None) | Q(not_before__lte=Now()))
    silent = Q(state=JobState.RUNNING, lease_until__lt=Now(), not_before__lte=Now())
    return Job.objects.filter(due | silent)


def next_in(queue: str) -> Job | None:
    """For this machine. A job that has gone wrong waits behind the others, to hold up none."""
    if queue == Queue.ANALYSIS and has_scoring_backlog():
        return None
    return claimable().filter(queue=queue).order_by("attempts", "priority", "pk").first()


def place_in_queue(job: Job) -> int:
    """How many jobs go before one that waits, in a queue whose jobs have one priority."""
    earlier = Q(attempts__lt=job.attempts) | Q(attempts=job.attempts, pk__lt=job.pk)
    return Job.objects.filter(earlier, state=JobState.QUEUED, queue=job.queue).count()


def has_scoring_backlog() -> bool:
    """Even at the lowest priority, intervals would take a fifth of the cores from them."""
    own = Job.objects.filter(state=JobState.RUNNING, worker=settings.WORKER_NAME)
    return all(some.filter(queue=Queue.SCORING).exists() for some in (own, claimable()))


def start_grace_for_lapsed_leases() -> None:
    """A last chance to renew. After an outage every lease has lapsed, though no worker has died."""
    lapsed = Job.objects.filter(state=JobState.RUNNING, lease_until__lt=Now(), not_before=None)
    if lapsed.exists():  # an update would take SQLite's lock even for no row
        lapsed.update(not_before=Now() + LEASE_GRACE)


def live_claims() -> set[str]:
    running = Job.objects.filter(state=JobState.RUNNING)
    return set(map(str, running.values_list("claim", flat=True)))


def held_by(claim: object) -> QuerySet[Job]:
    return Job.objects.filter(state=JobState.RUNNING, claim=str(claim))


def release(worker: str) -> None:
    """Hand back the jobs of a worker that was stopped on purpose. That costs them no attempt."""
    held = Job.objects.filter(state=JobState.RUNNING, worker=worker)
    held.update(state=JobState.QUEUED, claim=None, stage="", attempts=F("attempts") - 1)


@transaction.atomic
def fail_attempt(held: QuerySet[Job], cause: str, traceback: str = "") -> None:
    """An attempt went wrong. The job is tried again, unless that was its last."""
    for job in held.select_for_update():
        if job.attempts < MAX_ATTEMPTS:
            _requeue(job, cause, PAUSE, traceback=traceback)
        else:
            _give_up(job, f"{cause} It was tried {job.attempts} times.", traceback)


@transaction.atomic
def postpone(held: QuerySet[Job], outage: str, traceback: str = "") -> None:
    """An outage stopped it, which costs no attempt. But a job may itself be what fills a disk."""
    for job in held.select_for_update():
        ran = timezone.now() - (job.started or job.created)
        lost = job.lost_to_outages + OUTAGE_PAUSE + min(ran, _LONGEST_COUNTED_RUN)
        if lost < LONGEST_OUTAGE:
            _requeue(job, outage, OUTAGE_PAUSE, attempts=job.attempts - 1, lost_to_outages=lost)
        else:
            hours = LONGEST_OUTAGE // timedelta(hours=1)
            _give_up(job, f"{outage} It was tried for {hours} hours.", traceback)


@transaction.atomic
def close(jobs: QuerySet[Job], state: JobState, error: str, **fields: Any) -> list[Job]:
    """End jobs without their results."""
    closing = list(jobs.filter(state__in=OPEN_STATES).select_for_update(of=["self"]))
    fields |= {"state": state, "claim": None, "error": error, "finished": timezone.now()}
    Job.objects.filter(pk__in=[job.pk for job in closing]).update(**fields)
    for job in closing:
        vars(job).update(fields)
        job_closed.send(Job, job=job)
    return closing


@transaction.atomic
def retry(jobs: QuerySet[Job]) -> list[Job]:
    ended = jobs.filter(state__in=(JobState.FAILED, JobState.CANCELLED))
    revived = list(ended.select_for_update(of=["self"]))
    for job in revived:
        cleared: dict[str, Any] = dict.fromkeys(("finished", "not_before"))
        cleared |= dict.fromkeys(("error", "traceback", "stage"), "")
        Job.objects.filter(pk=job.pk).update(
            state=JobState.QUEUED,
            attempts=0,
            is_input_at_fault=False,
            is_dismissed=False,
            lost_to_outages=timedelta(),
            **cleared,
        )
        job_requeued.send(Job, job=job)
        transaction.on_commit(partial(wake, job.queue))
    return revived


def _requeue(job: Job, cause: str, pause: timedelta, **fields: Any) -> None:
    logger.warning("%s will be tried again. %s", job, cause)
    Job.objects.filter(pk=job.pk).update(
        state=JobState.QUEUED,
        claim=None,
        not_before=Now() + pause,
        stage=f"{cause} Waiting to try again",
        **fields,
    )
    job_requeued.send(Job, job=job)


def _give_up(job: Job, cause: str, traceback: str) -> None:
    logger.error("%s has failed. %s", job, cause)
    error = f"{cause} Nothing is lost, and an organiser can try it again."
    close(Job.objects.filter(pk=job.pk), JobState.FAILED, error, traceback=traceback)
