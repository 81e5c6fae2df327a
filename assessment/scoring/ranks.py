"""From values in order to ranks."""

import math
from collections.abc import Iterable, Iterator

_SAME = 1e-12  # values this close differ only by the order in which they were summed


def ranks(best_first: Iterable[float]) -> Iterator[int]:
    """Equal values share a rank, and the next rank is skipped."""
    rank, above = 0, math.nan
    for place, value in enumerate(best_first, 1):
        if not math.isclose(above, value, rel_tol=_SAME, abs_tol=_SAME):
            rank = place
        above = value
        yield rank
