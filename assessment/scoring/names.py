"""Identifiers, and their positions."""

from collections.abc import Iterable
from functools import cached_property
from itertools import count

import numpy as np
import polars as pl
from numpy.typing import NDArray

from assessment.scoring.arrays import Ints
from assessment.scoring.compiled import kernel

ABSENT = -1


class Names:
    """Distinct identifiers in a fixed order, such as a benchmark's proteins."""

    def __init__(self, names: pl.Series | Iterable[str]) -> None:
        self.series = pl.Series(
            "name", names if isinstance(names, pl.Series) else list(names), dtype=pl.String
        )

    @classmethod
    def among(cls, names: pl.Series) -> "Names":
        """The distinct names of a column, sorted so that its row order leaves no trace."""
        return cls(names.unique().sort())

    def __reduce__(self) -> tuple[type["Names"], tuple[pl.Series]]:
        """Without the table of hashes, which another machine's Polars may not share."""
        return Names, (self.series,)

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, position: int) -> str:
        return str(self.series[int(position)])

    def __contains__(self, name: str) -> bool:
        return bool(self.positions([name])[0] != ABSENT)

    def to_list(self) -> list[str]:
        return self.series.to_list()

    @cached_property
    def encoded(self) -> frozenset[bytes]:
        return frozenset(self.series.cast(pl.Binary).to_list())

    def take(self, positions: Ints | slice) -> "Names":
        return Names(self.series[positions])

    def positions(self, names: pl.Series | Iterable[str]) -> Ints:
        """Where each name stands, or ABSENT.

        Polars would rebuild its hash table for every block of a file. This one is built once.
        """
        wanted = names if isinstance(names, pl.Series) else pl.Series(list(names), dtype=pl.String)
        seed, hashes, slots = self._table
        found = np.empty(len(wanted), np.int32)
        _look_up(wanted.hash(seed).to_numpy(), hashes, slots, found)
        hits = np.flatnonzero(found != ABSENT)
        same = self.series.gather(found[hits]).eq_missing(
            wanted if len(hits) == len(wanted) else wanted.gather(hits)
        )
        if not same.all():
            found[hits[~same.to_numpy()]] = ABSENT
        return found

    @cached_property
    def _table(self) -> tuple[int, NDArray[np.uint64], Ints]:
        seed = next(s for s in count() if self.series.hash(s).n_unique() == self.series.n_unique())
        hashes = self.series.hash(seed).to_numpy()
        slots = np.full(4 << len(self).bit_length(), ABSENT, np.int32)
        _place(hashes, slots)
        return seed, hashes, slots


@kernel
def _place(hashes: NDArray[np.uint64], slots: Ints) -> None:
    for position in range(len(hashes)):
        slot = np.int64(hashes[position] >> np.uint64(32))
        while slots[slot & (len(slots) - 1)] != ABSENT:
            slot += 1
        slots[slot & (len(slots) - 1)] = position


@kernel
def _look_up(
    wanted: NDArray[np.uint64], hashes: NDArray[np.uint64], slots: Ints, found: Ints
) -> None:
    for row in range(len(wanted)):
        slot = np.int64(wanted[row] >> np.uint64(32))
        position = slots[slot & (len(slots) - 1)]
        while position != ABSENT and hashes[position] != wanted[row]:
            slot += 1
            position = slots[slot & (len(slots) - 1)]
        found[row] = position
