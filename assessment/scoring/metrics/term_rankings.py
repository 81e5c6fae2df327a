"""Each term's proteins in the order of their scores, and the term's AUROC on any sample of them."""

from dataclasses import dataclass

import numpy as np

from assessment.scoring.arrays import Bytes, Floats, Ints
from assessment.scoring.compiled import index, kernel


@dataclass(frozen=True, eq=False)
class TermRankings:
    """For some terms, the proteins that are scored, positive or known, best score first."""

    terms: Ints
    offsets: Ints  # term i owns the entries offsets[i]:offsets[i + 1]
    proteins: Ints
    # Twice a level that stands in for the score, plus 1 for a positive, so that those go first in
    # a tie. The score 0 has the level 0, and a known protein has the rank 0.
    ranks: Ints

    def among(self, chosen: Ints, places: Ints) -> "TermRankings":
        """Only some of the terms, with each protein renumbered to its place, or left out for -1."""
        protein_count = int(np.count_nonzero(places >= 0))
        room = min(len(self.ranks), len(chosen) * protein_count) + 1
        proteins, ranks = np.empty((2, room), np.int32)
        kept = (np.zeros(len(chosen) + 1, np.int64), proteins, ranks)
        _keep((self.offsets, self.proteins, self.ranks), chosen, places, protein_count, kept)
        return TermRankings(self.terms[chosen], *kept)

    def aurocs(
        self, multiplicity: Bytes, min_positives: int = 1, precision: type[np.floating] = np.float64
    ) -> Floats:
        """terms × samples, from how often each sample holds each protein (proteins × samples).

        NaN where a sample has too few positives or no negative for the term. `multiplicity` is in
        bytes, since its rows are read in any order and so must fit in the cache.
        """
        aurocs = np.empty((len(self.terms), multiplicity.shape[1]), precision)
        entries, total = (self.offsets, self.proteins, self.ranks), multiplicity.sum(0, precision)
        _aurocs(entries, multiplicity, total, min_positives, aurocs)
        return aurocs

    def average_precisions(self, protein_count: int) -> Floats:
        """For each term. Proteins with one score are taken together, and the unscored last."""
        owners = np.repeat(np.arange(len(self.terms)), np.diff(self.offsets))
        ranks, first = self.ranks[: len(owners)], self.offsets[:-1][owners]
        is_positive, levels = ranks & 1, ranks >> 1
        keys = owners << 32 | (levels.max(initial=0) - levels)
        end, found = np.searchsorted(keys, keys, side="right"), np.append(0, is_positive.cumsum())
        known, positives = (np.bincount(owners, one) for one in (ranks == 0, is_positive))
        taken = np.where(levels > 0, end - first, (protein_count - known)[owners])
        return np.bincount(owners, is_positive * (found[end] - found[first]) / taken) / positives


def mean_auroc(aurocs: Floats) -> Floats:
    """For each sample, over the terms that have one."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(aurocs, axis=0) / np.isfinite(aurocs).sum(axis=0))


@kernel
def _keep(
    given: tuple[Ints, Ints, Ints],
    terms: Ints,
    places: Ints,
    protein_count: int,
    kept: tuple[Ints, Ints, Ints],
) -> None:
    (offsets, proteins, ranks), (out_offsets, out_proteins, out_ranks) = given, kept
    size = 0
    for number, term in enumerate(terms):
        for entry in range(index(offsets[term]), index(offsets[term + 1])):
            place = places[index(proteins[entry])]
            out_proteins[index(size)], out_ranks[index(size)] = place, ranks[entry]
            size += place >= 0
        if size - out_offsets[number] == protein_count:
            size = _lowest_as_unscored(out_proteins, out_ranks, out_offsets[number], size)
        out_offsets[number + 1] = size


@kernel
def _lowest_as_unscored(proteins: Ints, ranks: Ints, start: int, end: int) -> int:
    """Where no protein is unscored, the lowest may as well be. For Naive, that is all of them."""
    last = end - 1
    while ranks[last] == 0:
        last -= 1
    lowest, size = ranks[last] >> 1, last
    while size > start and ranks[size - 1] >> 1 == lowest:
        size -= 1
    for entry in range(size, end):
        is_negative = ranks[entry] > 0 and not ranks[entry] & 1
        proteins[size], ranks[size] = proteins[entry], ranks[entry] & 1
        size += not is_negative
    return size


@kernel
def _aurocs(
    entries: tuple[Ints, Ints, Ints],
    multiplicity: Bytes,
    total: Floats,
    min_positives: int,
    aurocs: Floats,
) -> None:
    """1 − the share of (positive, negative) pairs in the wrong order, where a tie counts half."""
    offsets, proteins, ranks = entries
    sums = np.empty((5, len(total)), total.dtype)
    negatives, positives, known, tied, wrong_twice = sums[0], sums[1], sums[2], sums[3], sums[4]
    for term in range(len(aurocs)):
        sums[:] = 0
        first, end = offsets[term], offsets[term + 1]
        while first < end and ranks[end - 1] == 0:
            end -= 1
        _add_rows(known, multiplicity, proteins, end, offsets[term + 1])
        while first < end:
            last = first + 1
            if not ranks[first] & 1:  # nor tied with a positive, since those come first
                while last < end and not ranks[index(last)] & 1:
                    last += 1
                _add_rows(negatives, multiplicity, proteins, first, last)
                first = last
                continue
            while last < end and ranks[index(last)] == ranks[first]:
                last += 1
            others = last
            while last < end and ranks[index(last)] == ranks[first] - 1:
                last += 1
            tied[:] = 0
            _add_rows(tied, multiplicity, proteins, first, others)
            # Positives meet the negatives above their score, then those at or above it.
            for sample in range(len(total)):
                wrong_twice[sample] += tied[sample] * negatives[sample]
                positives[sample] += tied[sample]
            if ranks[first] > 1:
                _add_rows(negatives, multiplicity, proteins, others, last)
            else:
                for sample in range(len(total)):
                    negatives[sample] = total[sample] - positives[sample] - known[sample]
            for sample in range(len(total)):
                wrong_twice[sample] += tied[sample] * negatives[sample]
            first = last
        for sample in range(len(total)):
            pairs = positives[sample] * (total[sample] - positives[sample] - known[sample])
            auroc = 1 - wrong_twice[sample] / (2 * pairs)
            aurocs[term, sample] = auroc if positives[sample] >= min_positives else np.nan


@kernel
def _add_rows(into: Floats, table: Bytes, rows: Ints, first: int, end: int) -> None:
    """Four at a time, which spares three of every four writes."""
    while first + 4 <= end:
        a, b, c, d = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
        for column in range(len(into)):
            into[column] += np.float32(
                table[a, column] + table[b, column] + table[c, column] + table[d, column]
            )
        first += 4
    for row in rows[first:end]:
        for column in range(len(into)):
            into[column] += np.float32(table[row, column])
