"""The bounded cache of resamples, which workers fill and comparisons read."""

from collections.abc import Iterable

import numpy as np

from assessment.models import Resamples, Score
from assessment.scoring.arrays import Floats

MOST_KEPT = 5_000  # 200 MB
_NUMBER = np.dtype("<f4")


def kept(scores: Iterable[int]) -> dict[int, Floats]:
    rows = Resamples.objects.filter(score__in=list(scores)).values_list("score", "values")
    return {score: np.frombuffer(values, _NUMBER) for score, values in rows}


def which_are_kept(scores: Iterable[int]) -> set[int]:
    return set(Resamples.objects.filter(score__in=list(scores)).values_list("score", flat=True))


def keep(score: Score, values: Floats) -> None:
    """The oldest make room."""
    content = {"evaluation_id": score.evaluation_id, "values": values.astype(_NUMBER).tobytes()}
    newest, _ = Resamples.objects.get_or_create(score=score, defaults=content)
    Resamples.objects.filter(pk__lte=newest.pk - MOST_KEPT).delete()
