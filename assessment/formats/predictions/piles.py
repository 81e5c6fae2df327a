"""Hold any number of checked rows in bounded memory, and give them back by ranges of targets.

This is an external sort. When too many rows are held, they are sorted by target, rid of duplicates
and written to a temporary file as a run. At the end, each range of targets is gathered from every
run. So memory depends neither on the number of rows nor on their order.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assessment.formats.text.report import EXAMPLES
from assessment.formats.text.sources import writing_temporary_files
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.terms.annotations import distinct_rows

HELD_ROWS = 5_000_000  # of one upload, before any goes to disk
RANGE_ROWS = 1_000_000


class Rows(NamedTuple):
    numbers: Ints  # count through the whole upload
    lines: Ints
    owners: Ints
    terms: Ints
    scores: Floats

    def take(self, places: Ints) -> "Rows":
        return Rows._make(column[places] for column in self)


_KINDS = [np.dtype(kind) for kind in (np.int32, np.int32, np.int32, np.int32, np.float64)]
_OWNERS = Rows._fields.index("owners")


@dataclass
class Dropped:
    """How many rows were dropped for one reason, and the earliest of them."""

    count: int = 0
    first: list[tuple[int, int, int, int, float]] = field(default_factory=list)  # as in Rows

    def add(self, rows: Rows, places: Ints) -> None:
        count = len(places)
        if count > EXAMPLES:
            places = places[np.argpartition(rows.numbers[places], EXAMPLES)[:EXAMPLES]]
        first = zip(*(column.tolist() for column in rows.take(places)), strict=True)
        self.absorb(Dropped(count, list(first)))

    def absorb(self, other: "Dropped") -> None:
        self.count += other.count
        self.first = sorted(self.first + other.first)[:EXAMPLES]


@dataclass(frozen=True)
class Range:
    """All the rows of some consecutive targets, with no term twice for a target."""

    targets: slice
    offsets: Ints  # where each target's rows start in `kept`, and last its length
    rows: Rows
    kept: Ints  # places in `rows`, by target


class Scratch:
    """A nameless temporary file, which is made when first written to."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None

    def append(self, column: NDArray[Any]) -> int:
        """Gives the place where it starts."""
        with writing_temporary_files():
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            start, left = self._file.seek(0, os.SEEK_END), column.data.cast("B")
            while left:
                left = left[self._file.write(left) :]
        return start

    def read(self, start: int, size: int) -> bytes:
        assert self._file
        return os.pread(self._file.fileno(), size, start)

    def close(self) -> None:
        if self._file:
            self._file.close()


@dataclass(frozen=True)
class _Run:
    scratch: Scratch
    starts: list[int]  # of each column
    length: int

    def read(self, column: int, start: int, end: int) -> bytes:
        width = _KINDS[column].itemsize
        return self.scratch.read(self.starts[column] + start * width, (end - start) * width)

    def offsets(self, targets: Ints) -> Ints:
        """Where the rows of some targets start."""
        owners = np.frombuffer(self.read(_OWNERS, 0, self.length), _KINDS[_OWNERS])
        return np.searchsorted(owners, targets.astype(owners.dtype))


class Pile:
    """The rows of one file or one model, in their order: first the runs, then those held."""

    def __init__(self) -> None:
        self.duplicates = Dropped()
        self._runs: list[_Run] = []
        self._held = _no_columns()

    @property
    def held(self) -> int:
        return len(self._held[_OWNERS]) // _KINDS[_OWNERS].itemsize

    def add(self, rows: Rows) -> None:
        for held, column, kind in zip(self._held, rows, _KINDS, strict=True):
            held += np.ascontiguousarray(column, kind).data

    def absorb(self, later: "Pile") -> None:
        assert not (later._runs and self.held), "an upload's piles are spilled together"
        self.duplicates.absorb(later.duplicates)
        self._runs += later._runs
        for place, column in enumerate(later._take_held()):
            if self._held[place]:
                self._held[place] += column
            else:
                self._held[place] = column

    def spill(self, scratch: Scratch, target_count: int) -> None:
        if self.held:
            run = self._merged(self._take_held(), slice(0, target_count))
            starts = [scratch.append(column[run.kept]) for column in run.rows]
            self._runs.append(_Run(scratch, starts, len(run.kept)))

    def ranges(self, target_count: int) -> Iterator[Range]:
        """This empties the pile, and completes `duplicates`."""
        if not self._runs:
            yield self._merged(self._take_held(), slice(0, target_count))
            return
        self.spill(self._runs[0].scratch, target_count)
        runs, self._runs = self._runs, []
        cuts = _cuts(runs, target_count)
        offsets = [run.offsets(cuts) for run in runs]
        for number in range(len(cuts) - 1):
            columns = _no_columns()
            for place, column in enumerate(columns):
                for run, starts in zip(runs, offsets, strict=True):
                    column += run.read(place, *starts[number : number + 2].tolist())
            yield self._merged(columns, slice(*cuts[number : number + 2].tolist()))

    def _take_held(self) -> list[bytearray]:
        held, self._held = self._held, _no_columns()
        return held

    def _merged(self, columns: list[bytearray], targets: slice) -> Range:
        rows = Rows(*(np.frombuffer(c, kind) for c, kind in zip(columns, _KINDS, strict=True)))
        owners = rows.owners - targets.start if targets.start else rows.owners
        offsets, kept = distinct_rows(targets.stop - targets.start, owners, rows.terms, rows.scores)
        if len(kept) < len(owners):
            is_duplicate = np.ones(len(owners), np.bool_)
            is_duplicate[kept] = False
            self.duplicates.add(rows, np.flatnonzero(is_duplicate))
        return Range(targets, offsets, rows, kept)


def _no_columns() -> list[bytearray]:
    """They grow in place. Joining blocks at the end would hold every row twice."""
    return [bytearray() for _ in _KINDS]


def _cuts(runs: Sequence[_Run], target_count: int) -> Ints:
    """The first target of each range, and last their number.

    A target is never cut. It has at most one row per term in each run, however skewed the file.
    """
    every = np.arange(target_count + 1)
    rows_before = np.zeros(target_count + 1, np.int64)
    for run in runs:
        rows_before += run.offsets(every)
    firsts = np.unique(rows_before[:-1] // RANGE_ROWS, return_index=True)[1]
    return np.append(firsts, target_count)
