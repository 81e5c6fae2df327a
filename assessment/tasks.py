from celery import shared_task

from assessment.usecases import running


@shared_task  # type: ignore[untyped-decorator]
def work(queue: str) -> None:
    """Carries no job of its own, so it is harmless to lose or to deliver twice."""
    running.work(queue)
