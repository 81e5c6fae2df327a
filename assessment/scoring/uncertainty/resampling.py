"""Seeded resamples of a board's proteins."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from assessment.scoring.arrays import Bytes, Ints
from assessment.scoring.benchmark import Benchmark, Board
from assessment.scoring.compiled import kernel

_KEPT_BYTES = 400_000_000  # 10,000 resamples of 40,000 proteins


@dataclass(frozen=True, eq=False)
class Resampler:
    """Each resample draws a board's n proteins n times with replacement.

    It depends on the seed and the proteins alone, so every method meets the same resamples.
    The aspects of one group and species read one stream of draws, each keeping the first n that
    are its own. A protein drawn often in one aspect is then drawn often in the others, as the
    interval of their mean requires.
    """

    seed: int
    size: int
    places: Ints  # for each protein of the cohort, its place on the board, or `size`

    @classmethod
    def of(
        cls, benchmark: Benchmark, board: Board, seed: int, whole: Board | None = None
    ) -> "Resampler":
        """`whole` is the overall board that this one is drawn as a part of."""
        cohort = benchmark.cohort(whole or board)
        members = benchmark.aspects[board.aspect].positions[benchmark.members(board)]
        places = np.full(len(cohort), len(members), np.int32)
        places[np.searchsorted(cohort, members)] = np.arange(len(members))
        return cls(seed, len(members), places)

    @cached_property
    def _identity(self) -> tuple[int, int, bytes]:
        return self.seed, self.size, sha256(self.places.tobytes()).digest()

    # Every method meets the same draws, and for a sparse one they are nearly all the work.
    @cached(
        LRUCache(_KEPT_BYTES, getsizeof=lambda counts: counts.nbytes),
        key=lambda self, resamples: (self._identity, resamples.start, resamples.stop),
        lock=Lock(),
    )
    def multiplicity(self, resamples: slice) -> Bytes:
        """resamples × proteins: how often each protein is drawn. Never write to it."""
        counts = np.zeros((resamples.stop - resamples.start, self.size + 1), np.int32)
        _draw(np.uint64(self.seed % 2**64), resamples.start, self.places, counts)
        return counts[:, :-1].astype(np.uint8)


@kernel
def _draw(seed: np.uint64, first_resample: int, places: Ints, counts: Ints) -> None:
    size = counts.shape[1] - 1
    for resample in range(len(counts)):
        state = _scramble(_scramble(seed) + np.uint64(first_resample + resample))
        drawn = 0
        while drawn < size:
            state += np.uint64(0x9E3779B97F4A7C15)
            fraction = _scramble(state) >> np.uint64(32)
            place = places[(fraction * np.uint64(len(places))) >> np.uint64(32)]
            counts[resample, place] += 1
            drawn += place < size


@kernel
def _scramble(state: np.uint64) -> np.uint64:
    """SplitMix64. NumPy does not promise its streams across versions; a cited interval needs it."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))
