"""Show a benchmark to everyone, now or at a set time."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from assessment.models import Benchmark, Event


@transaction.atomic
def reveal(user: User | None, benchmark: Benchmark, at: datetime | None = None) -> None:
    """Benchmarks of one challenge share truth, so no later upload is ranked on any of them."""
    now, challenge = timezone.now(), benchmark.challenge
    at, siblings = max(at or now, now), challenge.benchmarks
    if siblings.filter(Q(revealed=None) | Q(revealed__gt=now), pk=benchmark.pk).update(revealed=at):
        siblings.filter(Q(deadline=None) | Q(deadline__gt=at)).update(deadline=at)
        Event.log(user, f"set the reveal of {benchmark} for {challenge.local_time(at)}", challenge)
    benchmark.refresh_from_db()
