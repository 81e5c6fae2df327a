from celery import shared_task

from assessment.jobs import job_queue, runner
from assessment.jobs.scratch import watched_job
from assessment.models.job import ONE_JOB_PER_PROCESS


@shared_task  # type: ignore[untyped-decorator]
def work(queue: str) -> None:
    """Carries no job of its own, so it is harmless to lose or to deliver twice."""
    if queue not in ONE_JOB_PER_PROCESS:
        runner.work(queue, watched_job)
    elif runner.work_once(queue, watched_job) and job_queue.next_in(queue):
        job_queue.wake(queue)
