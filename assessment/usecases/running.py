"""Claim jobs and run them, such that each takes effect once however often it is started."""

import logging
import threading
import traceback
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from assessment.models import Challenge, Job, JobState, SubmissionState
from assessment.scoring.errors import InputError
from assessment.usecases import jobs

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=40)
MAX_ATTEMPTS = 3
_NOT_YOUR_FILE = "The fault is the server's, and an organiser can retry the job."


class ClaimLostError(Exception):
    """The job was cancelled, or given to another worker."""


@dataclass(frozen=True)
class Claim:
    """A worker's hold on a job. A handler stores its results inside `finishing`."""

    job: Job

    @property
    def challenge(self) -> Challenge:
        assert self.job.challenge
        return self.job.challenge

    @property
    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, claim=self.job.claim, state=JobState.RUNNING)

    def report(self, **fields: Any) -> None:
        if not self.held.update(lease_until=timezone.now() + LEASE, **fields):
            raise ClaimLostError

    @contextmanager
    def storing(self) -> Iterator[None]:
        """A transaction that begins only if the claim still holds."""
        with transaction.atomic():
            self.report()
            yield

    @contextmanager
    def finishing(self) -> Iterator[None]:
        with self.storing():
            yield
            self.report(
                state=JobState.DONE,
                stage="",
                progress=1,
                seconds_left=None,
                finished=timezone.now(),
            )


def work(queue: str) -> None:
    """Run jobs until the queue has none left."""
    while claim := claim_next(queue):
        run(claim)


def claim_next(queue: str) -> Claim | None:
    while job := jobs.claimable().filter(queue=queue).order_by("can_wait", "pk").first():
        unchanged = jobs.claimable().filter(pk=job.pk, attempts=job.attempts)
        if job.attempts >= MAX_ATTEMPTS:
            cause = f"The worker died {job.attempts} times on this job, perhaps for want of memory."
            jobs.close(unchanged, JobState.FAILED, f"{cause} {_NOT_YOUR_FILE}")
            continue
        mine, now = uuid.uuid4(), timezone.now()
        unchanged.update(
            state=JobState.RUNNING,
            claim=mine,
            worker=settings.WORKER_NAME,
            attempts=F("attempts") + 1,
            started=now,
            lease_until=now + LEASE,
        )
        if claimed := Job.objects.filter(pk=job.pk, claim=mine).first():
            return Claim(claimed)
    return None


def run(claim: Claim) -> None:
    job = claim.job
    try:
        with _heartbeat(claim):
            import_string(settings.JOB_HANDLERS[job.kind])(claim)
        logger.debug("%s is done", job)
    except ClaimLostError:
        logger.info("%s was cancelled or taken over", job)
    except InputError as error:
        jobs.close(claim.held, JobState.FAILED, str(error))
    except Exception as error:
        logger.exception("%s failed on attempt %d", job, job.attempts)
        connection.close_if_unusable_or_obsolete()
        if job.attempts >= MAX_ATTEMPTS:
            cause = f"The job failed {job.attempts} times ({type(error).__name__})."
            message = f"{cause} {_NOT_YOUR_FILE}"
            jobs.close(claim.held, JobState.FAILED, message, traceback.format_exc())
        # Letting the lease run out gives a passing fault, such as a restart, time to pass.
        elif claim.held.update(stage="Waiting to try again", traceback=traceback.format_exc()):
            jobs.set_submission_state(job, SubmissionState.QUEUED)


@contextmanager
def _heartbeat(claim: Claim) -> Iterator[None]:
    stopped = threading.Event()

    def renew() -> None:
        while not stopped.wait(LEASE.total_seconds() / 4):
            with suppress(DatabaseError, ClaimLostError):
                claim.report()
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
