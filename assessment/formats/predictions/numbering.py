"""Number the targets of a file that is read without a list of them."""

import numpy as np
import polars as pl

from assessment.scoring.arrays import Ints
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.terms.annotations import EVERY_TARGET


class Numbering:
    """A name gets the next number when it is first seen."""

    def __init__(self) -> None:
        self._settled = Names([EVERY_TARGET])
        # Names are quick to search but slow to extend, so new ones wait here.
        self._recent: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._settled) + len(self._recent)

    def numbers(self, names: Names) -> Ints:
        found = self._settled.positions(names.series)
        new = np.flatnonzero(found == ABSENT)
        recent, first = self._recent, len(self._settled)
        unsettled = names.series.gather(new).to_list()
        found[new] = [recent.setdefault(name, first + len(recent)) for name in unsettled]
        if 8 * len(recent) > first:
            self.names()
        return found

    def names(self) -> Names:
        if self._recent:
            every = pl.concat([self._settled.series, Names(self._recent).series], rechunk=True)
            self._settled, self._recent = Names(every), {}
        return self._settled
