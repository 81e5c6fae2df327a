"""The scorer's central type: each protein's terms, with scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl

from assessment.scoring.arrays import Floats, Ints, Mask, joined
from assessment.scoring.compiled import index, kernel
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.terms.ontology import Ontology

EVERY_TARGET = "*"


@dataclass(frozen=True, eq=False)
class Annotations:
    """Predictions or, with every score at 1, truth.

    Protein i owns the rows `starts[i]:ends[i]` of `terms` and `scores`, and has no term twice.
    Proteins may share rows: a prediction for EVERY_TARGET is held once.
    """

    proteins: Names
    starts: Ints
    ends: Ints
    terms: Ints
    scores: Floats

    @classmethod
    def from_rows(
        cls, proteins: Names, owners: Ints, terms: Ints, scores: Floats | None = None
    ) -> "Annotations":
        """Rows come in any order, and `owners` are positions in `proteins`."""
        terms = np.asarray(terms, np.int32)
        values = np.ones(len(terms)) if scores is None else np.asarray(scores, np.float64)
        offsets, kept = distinct_rows(len(proteins), owners, terms, values)
        return cls(proteins, offsets[:-1], offsets[1:], terms[kept], values[kept])

    @classmethod
    def from_parts(cls, parts: Iterable["Annotations"]) -> "Annotations":
        """Join parts that have different proteins, without holding their rows twice."""
        rest = iter(parts)
        first, second = next(rest), next(rest, None)
        if second is None:
            return first
        names = []

        def columns() -> Iterator[tuple[Ints, Ints, Ints, Floats]]:
            shift = 0
            for part in chain([first, second], rest):
                names.append(part.proteins.series)
                yield part.starts + shift, part.ends + shift, part.terms, part.scores
                shift += len(part.terms)

        arrays = joined(columns())
        return cls(Names(pl.concat(names, rechunk=True)), *arrays)

    @classmethod
    def join(cls, proteins: Names, parts: Sequence["Annotations"]) -> "Annotations":
        """Join consecutive pieces of `proteins`."""
        shifts = np.cumsum([0, *(len(part.terms) for part in parts[:-1])])
        placed = list(zip(parts, shifts, strict=True))
        return cls(
            proteins,
            np.concatenate([part.starts + shift for part, shift in placed]),
            np.concatenate([part.ends + shift for part, shift in placed]),
            np.concatenate([part.terms for part in parts]),
            np.concatenate([part.scores for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def sizes(self) -> Ints:
        return self.ends - self.starts

    @property
    def rows(self) -> Ints:
        """The row numbers of each protein in turn."""
        sizes = self.sizes
        rows: Ints = np.repeat(self.ends - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        return rows

    @property
    def owners(self) -> Ints:
        """The protein of each of `rows`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def take(self, positions: Ints | slice) -> "Annotations":
        starts, ends = self.starts[positions], self.ends[positions]
        return replace(self, proteins=self.proteins.take(positions), starts=starts, ends=ends)

    def for_proteins(self, proteins: Names) -> "Annotations":
        """The same rows, listed for other proteins. One that is not here gets none."""
        positions = self.proteins.positions(proteins.series)
        if EVERY_TARGET in self.proteins:
            positions[positions == ABSENT] = self.proteins.positions([EVERY_TARGET])[0]
        # ABSENT is -1, which picks the appended empty slice.
        starts, ends = np.append(self.starts, 0)[positions], np.append(self.ends, 0)[positions]
        return replace(self, proteins=proteins, starts=starts, ends=ends)

    def where(self, keep: Mask) -> "Annotations":
        """Keep the rows that a mask over `terms` selects."""
        kept = np.flatnonzero(keep)
        starts, ends = np.searchsorted(kept, [self.starts, self.ends])
        return Annotations(self.proteins, starts, ends, self.terms[kept], self.scores[kept])

    def rows_in(self, other: "Annotations") -> Ints:
        """For each of `terms`, the row where the same protein has it in `other`, or ABSENT.

        Both must list the same proteins.
        """
        found = np.full(len(self.terms), ABSENT, np.int32)
        row_of_term = np.full(max(self.terms.max(initial=0), other.terms.max(initial=0)) + 1, -1)
        given = (other.starts, other.ends, other.terms)
        _find_rows((self.starts, self.ends, self.terms), given, row_of_term, found)
        return found

    def found_in(self, other: "Annotations") -> Mask:
        """A mask over `terms`: does the same protein have this term in `other`?"""
        return self.rows_in(other) > ABSENT

    def to_frame(self, ontology: Ontology) -> pl.DataFrame:
        rows = self.rows
        return pl.DataFrame(
            {
                "target": self.proteins.series.gather(self.owners),
                "term": ontology.terms.series.gather(self.terms[rows]),
                "score": self.scores[rows],
            }
        )


def distinct_rows(proteins: int, owners: Ints, terms: Ints, scores: Floats) -> tuple[Ints, Ints]:
    """Gives offsets, and the rows to keep: protein i has those from `offsets[i]` on.

    Of duplicates the highest is kept, and of those the first.
    """
    owners, terms = (np.require(column, np.int32, ("C", "W")) for column in (owners, terms))
    scores = np.require(scores, np.float64, ("C", "W"))
    offsets = np.zeros(proteins + 1, np.int64)
    order = np.empty(len(terms), np.int32)
    _group_by_protein(owners, offsets, order)
    place_of_term = np.full(terms.max(initial=0) + 1, -1, np.int64)
    return offsets, order[: _keep_highest(offsets, order, terms, scores, place_of_term)]


@kernel
def _group_by_protein(owners: Ints, offsets: Ints, order: Ints) -> None:
    """A counting sort of row numbers."""
    for owner in owners:
        offsets[owner] += 1
    for protein in range(1, len(offsets)):
        offsets[protein] += offsets[protein - 1]
    for row in range(len(owners) - 1, -1, -1):
        offsets[owners[row]] -= 1
        order[offsets[owners[row]]] = row


@kernel
def _keep_highest(offsets: Ints, order: Ints, terms: Ints, scores: Floats, place: Ints) -> int:
    """Close up `order` and `offsets` over duplicates, and return the number of rows left."""
    kept = 0
    for protein in range(len(offsets) - 1):
        start, first_kept = offsets[protein], kept
        offsets[protein] = first_kept
        for position in range(start, offsets[protein + 1]):
            row = order[position]
            earlier = place[terms[row]]
            if earlier < first_kept:
                place[terms[row]] = kept
                order[kept] = row
                kept += 1
            elif scores[row] > scores[order[earlier]]:
                order[earlier] = row
    offsets[-1] = kept
    return kept


@kernel
def _find_rows(
    wanted: tuple[Ints, Ints, Ints], given: tuple[Ints, Ints, Ints], row_of_term: Ints, found: Ints
) -> None:
    (starts, ends, terms), (given_starts, given_ends, given_terms) = wanted, given
    for protein in range(len(starts)):
        first, end = given_starts[protein], given_ends[protein]
        for row in range(index(first), index(end)):
            row_of_term[index(given_terms[row])] = row
        for row in range(index(starts[protein]), index(ends[protein])):
            latest = row_of_term[index(terms[row])]  # which may be an earlier protein's
            found[row] = latest if first <= latest < end else ABSENT
