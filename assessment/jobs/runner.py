"""Claim jobs and run them, such that each takes effect once however often it is started."""

import logging
import time
import traceback
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.module_loading import import_string

from assessment.jobs import job_queue, leases, outages
from assessment.models.job import Job, JobState
from assessment.scoring.errors import InputError
from assessment.storage import disk_space
from assessment.storage.files import DamagedFileError, NewerFormatError, removing_files_on_error

logger = logging.getLogger(__name__)

Outcome = TypeVar("Outcome")
Surroundings = Callable[[Job], AbstractContextManager[object]]

OUT_OF_MEMORY = "The job ran out of memory."
WORKER_DIED = "The job's worker died, or its machine did."


class ClaimLostError(Exception):
    """The job was cancelled, or given to another worker."""


@dataclass(frozen=True)
class Claim:
    """A worker's hold on a job. A handler stores its results inside `finishing`."""

    job: Job

    @property
    def held(self) -> QuerySet[Job]:
        return job_queue.held_by(self.job.claim).filter(pk=self.job.pk)

    def renew(self, **fields: Any) -> bool:
        return bool(self.held.update(lease_until=leases.end(), not_before=None, **fields))

    def report(self, **fields: Any) -> None:
        if not self.renew(**fields):
            raise ClaimLostError

    @contextmanager
    def storing(self, **at_its_end: Any) -> Iterator[None]:
        """A transaction that begins only if the claim still holds."""
        with transaction.atomic():
            self.report()
            yield
            self.report(**at_its_end)

    def finishing(self) -> AbstractContextManager[None]:
        return self.storing(
            state=JobState.DONE, stage="", progress=1, seconds_left=None, finished=Now()
        )


def work(queue: str, around: Surroundings = nullcontext) -> None:
    """Run jobs until the queue has none left."""
    while work_once(queue, around):
        pass


def work_once(queue: str, around: Surroundings = nullcontext) -> bool:
    """Whether there was a job."""
    if claim := _once_the_database_answers(lambda: claim_next(queue)):
        run(claim, around)
    return bool(claim)


def claim_next(queue: str) -> Claim | None:
    while job := job_queue.next_in(queue):
        unchanged = job_queue.claimable().filter(pk=job.pk, attempts=job.attempts)
        if job.attempts >= job_queue.MAX_ATTEMPTS:
            job_queue.fail_attempt(unchanged, WORKER_DIED)
            continue
        mine = uuid.uuid4()
        unchanged.update(
            state=JobState.RUNNING,
            claim=mine,
            worker=settings.WORKER_NAME,
            attempts=F("attempts") + 1,
            stage="",
            started=timezone.now(),
            lease_until=leases.end(),
            not_before=None,
        )
        if claimed := Job.objects.filter(pk=job.pk, claim=mine).first():
            return Claim(claimed)
    return None


def run(claim: Claim, around: Surroundings = nullcontext) -> None:
    job, started = claim.job, time.monotonic()
    try:
        with (
            around(job),
            leases.renewing(claim.renew),
            removing_files_on_error(),
        ):
            import_string(settings.JOB_HANDLERS[job.kind])(claim)
        logger.info("%s took %.1f s", job, time.monotonic() - started)
    except ClaimLostError:
        logger.info("%s was cancelled or taken over", job)
    except Exception as error:
        _once_the_database_answers(partial(_record_fault, claim, error))


def _record_fault(claim: Claim, error: Exception) -> None:
    trace = "".join(traceback.format_exception(error)).replace("\0", "")
    if outage := outages.cause_of(error):
        if outage == outages.DISK_FULL:
            disk_space.trim_copies(is_disk_full=True)
        job_queue.postpone(claim.held, outage, trace)
    elif isinstance(error, InputError):
        logger.info("%s refused its input", claim.job)
        job_queue.close(claim.held, JobState.FAILED, str(error), is_input_at_fault=True)
    elif isinstance(error, MemoryError):
        job_queue.fail_attempt(claim.held, OUT_OF_MEMORY, trace)
    elif isinstance(error, FileNotFoundError | NewerFormatError):
        job_queue.fail_attempt(
            claim.held, "A stored file is gone, or is from a later release.", trace
        )
    elif isinstance(error, DamagedFileError):
        job_queue.fail_attempt(claim.held, "One of the challenge's stored files is damaged.", trace)
    elif claim.held.exists():
        logger.error("%s met a fault", claim.job, exc_info=error)
        job_queue.fail_attempt(
            claim.held, f"The site's software failed ({type(error).__name__}).", trace
        )


def _once_the_database_answers(step: Callable[[], Outcome]) -> Outcome:
    """Without its database a worker can do nothing but wait."""
    while True:
        try:
            return step()
        except DatabaseError as error:
            if not outages.cause_of(error):
                raise
            connection.close()
            time.sleep(1)
