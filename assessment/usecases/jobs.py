"""Queue, cancel and retry jobs. `running` is the worker's side."""

import logging
from functools import partial
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from assessment.models import Challenge, Job, JobState, Queue, Submission, SubmissionState
from assessment.models.job import OPEN_STATES
from assessment.models.submission import SOUND_STATES

logger = logging.getLogger(__name__)


def enqueue(kind: str, challenge: Challenge | None, **fields: Any) -> Job:
    job = Job.objects.create(kind=kind, challenge=challenge, **fields)
    transaction.on_commit(partial(wake, job.queue))
    return job


def wake(queue: str) -> None:
    try:
        current_app.send_task("assessment.tasks.work", [queue], queue=queue)
    except Exception as error:  # the job is safe in the database, and the sweep will find it
        logger.warning("Could not reach the broker: %s", error)


def claimable() -> QuerySet[Job]:
    """Jobs that are queued, or whose worker has fallen silent."""
    lapsed = Q(state=JobState.RUNNING, lease_until__lt=timezone.now())
    return Job.objects.filter(Q(state=JobState.QUEUED) | lapsed)


def sweep(queue: str) -> None:
    """Make up for lost messages and dead workers."""
    if claimable().filter(queue=queue).exists():
        wake(queue)


def release(worker: str) -> None:
    """Hand back the jobs of a worker that was stopped on purpose. That costs them no attempt."""
    held = Job.objects.filter(state=JobState.RUNNING, worker=worker)
    held.update(state=JobState.QUEUED, claim=None, attempts=F("attempts") - 1)


def close(jobs: QuerySet[Job], state: JobState, error: str, traceback: str = "") -> int:
    """End jobs without their results, and tell the submissions that wait for them."""
    with transaction.atomic():
        closing = list(jobs.filter(state__in=OPEN_STATES).select_for_update())
        Job.objects.filter(pk__in=[job.pk for job in closing]).update(
            state=state, claim=None, error=error, traceback=traceback, finished=timezone.now()
        )
        for job in closing:
            set_submission_state(job, SubmissionState.FAILED, error)
    return len(closing)


def cancel(jobs: QuerySet[Job]) -> int:
    """A running job stops when it next reports its progress."""
    return close(jobs, JobState.CANCELLED, "An organiser cancelled the job.")


def retry(jobs: QuerySet[Job]) -> int:
    with transaction.atomic():
        ended = list(jobs.filter(state__in=(JobState.FAILED, JobState.CANCELLED)))
        for job in ended:
            Job.objects.filter(pk=job.pk, state=job.state).update(
                state=JobState.QUEUED, attempts=0, error="", traceback="", finished=None
            )
            set_submission_state(job, SubmissionState.QUEUED)
            transaction.on_commit(partial(wake, job.queue))
    return len(ended)


def set_submission_state(job: Job, state: SubmissionState, error: str = "") -> None:
    """A submission that has been read is never put back, whatever becomes of later jobs."""
    if not (submission := Submission.objects.filter(jobs=job).first()):
        return
    if submission.state in SOUND_STATES and state != SubmissionState.SCORED:
        return
    Submission.objects.filter(pk=submission.pk).update(state=state, error=error)
    has_ended = submission.is_pending and state in (*SOUND_STATES, SubmissionState.FAILED)
    if has_ended and submission.uploader_id and settings.SENDS_MAIL:
        enqueue(
            "mail", job.challenge, arguments={"submission": submission.pk}, queue=Queue.BUILDING
        )
