from celery import shared_task

from assessment.usecases import running
from assessment.usecases.watched import watched


@shared_task  # type: ignore[untyped-decorator]
def work(queue: str) -> None:
    """Carries no job of its own, so it is harmless to lose or to deliver twice."""
    running.work(queue, watched)
