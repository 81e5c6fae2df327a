"""Show a benchmark to everyone."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from assessment.models import Benchmark


@transaction.atomic
def reveal(benchmark: Benchmark) -> None:
    """Benchmarks of one challenge share truth, so no later upload is ranked on any of them."""
    now, siblings = timezone.now(), benchmark.challenge.benchmarks
    if siblings.filter(pk=benchmark.pk, revealed=None).update(revealed=now):
        siblings.filter(Q(deadline=None) | Q(deadline__gt=now)).update(deadline=now)
    benchmark.refresh_from_db()
