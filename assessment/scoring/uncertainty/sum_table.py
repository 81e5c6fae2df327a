"""What each protein adds to the sums, laid out so that one matrix product resamples them."""

from collections.abc import Collection

import numpy as np

from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.compiled import slices
from assessment.scoring.metrics import curves
from assessment.scoring.metrics.tally import Sums, Tally

_PROTEINS_AT_ONCE = 64
# BLAS rounds a row according to its place in a block of a few rows. Leaving out only whole blocks
# keeps each metric's last digit, whichever others are asked for. On a CPU with AVX-512, it can
# still differ in small tables.
_BLOCK_ROWS = 48


class SumTable:
    """A row for each series and threshold, but for thresholds that repeat the one above."""

    def __init__(
        self, tally: Tally, proteins: Ints, metrics: Collection[str], possible: Collection[str]
    ) -> None:
        """Only the series of `metrics` are filled in, of those of all `possible` metrics."""
        self._series, every = _series_of(metrics), _series_of([*metrics, *possible])
        distinct = np.flatnonzero(np.diff(tally.sums([proteins])[0].predicted[0], append=-1))
        rows = np.arange(len(every) * len(distinct))
        wanted = rows.reshape(-1, len(distinct))[[every.index(name) for name in self._series]]
        kept = rows[np.isin(rows // _BLOCK_ROWS, wanted // _BLOCK_ROWS)]
        self._places = np.searchsorted(kept, wanted)
        self._table = np.zeros((len(kept), len(proteins)), np.float32)

        fields = np.array([Sums._fields.index(name) for name in self._series], np.intp)
        covered = np.flatnonzero(tally.covered[proteins] & bool(self._series))
        for piece in slices(len(covered), _PROTEINS_AT_ONCE):
            own = tally.per_protein(proteins[covered[piece]])[:, fields[:, None], distinct]
            self._table[self._places[:, :, None], covered[piece]] = own.transpose(1, 2, 0)

    def sums(self, multiplicity: Floats) -> Sums:
        """Each series is resamples × thresholds. One that no metric needs is None."""
        # Thresholds × resamples in memory, so that NumPy's inner loops run over resamples.
        summed = (self._table @ multiplicity.T)[self._places]
        needed = dict(zip(self._series, summed.transpose(0, 2, 1), strict=True))
        return Sums._make(map(needed.get, Sums._fields))


def _series_of(metrics: Collection[str]) -> list[str]:
    needed = {name for metric in metrics for name in curves.SUMS.get(metric, ())}
    return [name for name in Sums._fields if name in needed]
