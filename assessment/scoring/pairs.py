"""The metrics that rank (protein, term) pairs by their exact scores: AuPRC and term AUROC.

An unscored pair has the score 0. A known pair is neither positive nor negative.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assessment.scoring.annotations import Annotations
from assessment.scoring.arrays import Bytes, Floats, Ints, Mask
from assessment.scoring.benchmark import AspectTruth
from assessment.scoring.compiled import kernel
from assessment.scoring.protocol import Protocol

NEGATIVE, POSITIVE, KNOWN = 0, 1, 2
_TERM, _PROTEIN, _RANK = 0, 1, 2  # the columns of an entry
_BUCKETS = 1 << 16  # a power of two, so that multiplying a score by it is exact


@dataclass(frozen=True, eq=False)
class TermRankings:
    """For some terms, the proteins that are scored, positive or known, best score first."""

    terms: Ints
    positives: Ints
    offsets: Ints  # term i owns the entries offsets[i]:offsets[i + 1]
    proteins: Ints
    levels: Ints  # they stand in for the scores, and are 0 for the score 0
    labels: Ints

    def aurocs(self, multiplicity: Bytes, precision: type[np.floating] = np.float64) -> Floats:
        """terms × samples, from how often each sample holds each protein (proteins × samples).

        NaN where a sample has no positive or no negative for the term. `multiplicity` is in bytes,
        since its rows are read in any order and so must fit in the cache.
        """
        aurocs = np.empty((len(self.terms), multiplicity.shape[1]), precision)
        entries = (self.offsets, self.proteins, self.levels, self.labels)
        _aurocs(entries, multiplicity, multiplicity.sum(axis=0, dtype=precision), aurocs)
        return aurocs

    def mean_auroc(self, multiplicity: Bytes, precision: type[np.floating] = np.float64) -> Floats:
        aurocs = self.aurocs(multiplicity, precision)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.nansum(aurocs, axis=0) / np.isfinite(aurocs).sum(axis=0))


class Pairs:
    """One aspect's predictions, propagated and holding only terms that count, beside its truth."""

    def __init__(self, predicted: Annotations, aspect: AspectTruth, protocol: Protocol) -> None:
        self.predicted = predicted
        self._aspect = aspect
        self._protocol = protocol
        self.is_correct = predicted.found_in(aspect.truth)

    def auprc(self, proteins: Ints) -> float:
        aspect = self._aspect
        positives = aspect.truth.sizes[proteins].sum()
        if not positives:
            return float("nan")
        pairs = len(proteins) * aspect.countable_terms - aspect.known.sizes[proteins].sum()
        levels, count = self._levels
        counts = np.zeros((count, 2), np.int64)
        rows = (self.predicted.starts[proteins], self.predicted.ends[proteins])
        _count_levels(rows, levels, self.is_correct, counts)
        at_level, correct_at_level = counts[::-1].sum(axis=1), counts[::-1, 1]
        occupied = at_level > 0
        # The last point takes in the unscored pairs.
        correct = np.append(np.cumsum(correct_at_level)[occupied], positives)
        precision = correct / np.append(np.cumsum(at_level)[occupied], pairs)
        if self._protocol.auprc_rule == "trapezoid":
            precision = (precision + np.append(1, precision[:-1])) / 2
        return float(np.sum(precision * np.diff(correct, prepend=0)) / positives)

    def term_rankings(self, proteins: Ints, among: Ints) -> TermRankings:
        """The terms that have an AUROC on `proteins`, which are numbered by place in `among`."""
        place = np.full(len(self.predicted), -1, np.int32)
        place[proteins] = np.searchsorted(among, proteins)
        frequent, (offsets, entries) = self._frequent, self._entries
        positives, known = counts = np.zeros((2, len(frequent) + 1), np.int64)
        for source, into in zip((self._aspect.truth, self._aspect.known), counts, strict=True):
            _count_terms(
                (source.starts[proteins], source.ends[proteins], source.terms), self._places, into
            )
        enough = positives >= self._protocol.min_positives
        eligible = np.flatnonzero((enough & (positives + known < len(proteins)))[:-1])
        room = min(len(entries), len(eligible) * len(proteins)) + 1
        kept_offsets, kept = np.zeros(len(eligible) + 1, np.int64), np.empty((3, room), np.int32)
        _keep_entries((offsets, entries), eligible, place, len(proteins), (kept_offsets, kept))
        return TermRankings(frequent[eligible], positives[eligible], kept_offsets, *kept)

    @cached_property
    def _levels(self) -> tuple[Ints, int]:
        """Each pair's place among the scores of correct pairs, from 1 up, and the number of places.

        Neither metric tells apart the wrong pairs between two of those scores, so they can share
        one level, and no full sort is needed.
        """
        scores = self.predicted.scores
        cuts = np.unique(np.append(scores[self.is_correct], np.inf))
        first_cuts = np.searchsorted(cuts, np.arange(_BUCKETS + 2) / _BUCKETS)
        _find_levels(scores, cuts, first_cuts, levels := np.empty(len(scores), np.int32))
        return levels, 2 * len(cuts)

    @cached_property
    def _frequent(self) -> Ints:
        """The terms that could have an AUROC on any board."""
        truth = self._aspect.truth
        return np.flatnonzero(np.bincount(truth.terms[truth.rows]) >= self._protocol.min_positives)

    @cached_property
    def _places(self) -> Ints:
        """Each term's place among the frequent ones. All others share the place after the last."""
        sources = (self._aspect.truth, self._aspect.known, self.predicted)
        span = max(source.terms.max(initial=0) for source in sources) + 1
        places = np.full(span, len(self._frequent), np.int32)
        places[self._frequent] = np.arange(len(self._frequent))
        return places

    @cached_property
    def _entries(self) -> tuple[Ints, Ints]:
        """Each frequent term's offset, and their pairs, by term and then by falling rank.

        A rank is twice the level, plus 1 for a positive, so that those go first in a tie.
        """
        truth, known, predicted = self._aspect.truth, self._aspect.known, self.predicted
        levels, count = self._levels
        missed = truth.where(~truth.found_in(predicted))
        sources = [  # each with its levels, and whether its pairs are positive
            (predicted, levels, self.is_correct),
            (missed, np.zeros_like(missed.terms), np.ones_like(missed.terms, np.bool_)),
            (known, np.zeros_like(known.terms), np.zeros_like(known.terms, np.bool_)),
        ]
        found = np.empty((sum(source.sizes.sum() for source, *_ in sources) + 1, 3), np.int32)
        size, term_count = 0, len(self._frequent)
        for source, own_levels, is_positive in sources:
            rows = (source.starts, source.ends, source.terms, own_levels, is_positive)
            size = _gather_entries(rows, self._places, term_count, found, size)
        by_rank, by_term = np.empty((size, 3), np.int32), found[:size]
        _sort_entries(found[:size], _RANK, np.zeros(2 * count + 1, np.int64), by_rank)
        offsets = np.zeros(term_count + 1, np.int64)
        _sort_entries(by_rank[::-1], _TERM, offsets, by_term)
        return offsets, by_term


@kernel
def _find_levels(scores: Floats, cuts: Floats, first_cuts: Ints, levels: Ints) -> None:
    """A binary search, among only the cuts of the score's own bucket."""
    for row in range(len(scores)):
        bucket = min(int(scores[row] * _BUCKETS), _BUCKETS)
        low, high = first_cuts[bucket], first_cuts[bucket + 1]
        while low < high:
            middle = (low + high) >> 1
            if cuts[middle] < scores[row]:
                low = middle + 1
            else:
                high = middle
        levels[row] = 2 * low + 1 + (cuts[low] == scores[row])


@kernel
def _count_levels(rows: tuple[Ints, Ints], levels: Ints, is_correct: Mask, counts: Ints) -> None:
    starts, ends = rows
    for protein in range(len(starts)):
        for row in range(starts[protein], ends[protein]):
            counts[levels[row], int(is_correct[row])] += 1


@kernel
def _count_terms(rows: tuple[Ints, Ints, Ints], places: Ints, counts: Ints) -> None:
    starts, ends, terms = rows
    for protein in range(len(starts)):
        for row in range(starts[protein], ends[protein]):
            counts[places[terms[row]]] += 1


@kernel
def _gather_entries(
    rows: tuple[Ints, Ints, Ints, Ints, Mask], places: Ints, term_count: int, out: Ints, size: int
) -> int:
    """Here and below, every entry is written and only a wanted one is kept, to spare a branch."""
    starts, ends, terms, levels, is_positive = rows
    for protein in range(len(starts)):
        for row in range(starts[protein], ends[protein]):
            out[size, _TERM] = place = places[terms[row]]
            out[size, _PROTEIN], out[size, _RANK] = protein, 2 * levels[row] + is_positive[row]
            size += place < term_count
    return size


@kernel
def _sort_entries(entries: Ints, column: int, offsets: Ints, out: Ints) -> None:
    """A stable counting sort of whole entries: following row numbers would miss the cache."""
    for entry in range(len(entries)):
        offsets[entries[entry, column]] += 1
    for key in range(1, len(offsets)):
        offsets[key] += offsets[key - 1]
    for entry in range(len(entries) - 1, -1, -1):
        offsets[entries[entry, column]] -= 1
        to = offsets[entries[entry, column]]
        out[to, 0], out[to, 1], out[to, 2] = entries[entry, 0], entries[entry, 1], entries[entry, 2]


@kernel
def _keep_entries(
    given: tuple[Ints, Ints], terms: Ints, place: Ints, protein_count: int, kept: tuple[Ints, Ints]
) -> None:
    """Gives the columns of TermRankings."""
    (offsets, entries), (out_offsets, out) = given, kept
    size = 0
    for number in range(len(terms)):
        for entry in range(offsets[terms[number]], offsets[terms[number] + 1]):
            protein, rank = place[entries[entry, _PROTEIN]], entries[entry, _RANK]
            label = POSITIVE if rank & 1 else NEGATIVE if rank else KNOWN
            out[0, size], out[1, size], out[2, size] = protein, rank >> 1, label
            size += protein >= 0
        if size - out_offsets[number] == protein_count:
            size = _lowest_as_unscored(out, out_offsets[number], size)
        out_offsets[number + 1] = size


@kernel
def _lowest_as_unscored(out: Ints, start: int, end: int) -> int:
    """Where no protein is unscored, the lowest may as well be. For Naive, that is all of them."""
    levels, labels = out[1], out[2]
    last = end - 1
    while labels[last] == KNOWN:
        last -= 1
    lowest, size = levels[last], last
    while size > start and levels[size - 1] == lowest:
        size -= 1
    for entry in range(size, end):
        out[0, size], levels[size], labels[size] = out[0, entry], 0, labels[entry]
        size += labels[size] != NEGATIVE
    return size


@kernel
def _aurocs(
    entries: tuple[Ints, Ints, Ints, Ints], multiplicity: Bytes, total: Floats, aurocs: Floats
) -> None:
    """1 − the share of (positive, negative) pairs in the wrong order, where a tie counts half."""
    offsets, proteins, levels, labels = entries
    sums = np.empty((5, len(total)), total.dtype)
    negatives, positives, known, tied, wrong_twice = sums[0], sums[1], sums[2], sums[3], sums[4]
    for term in range(len(aurocs)):
        sums[:] = 0
        first, end = offsets[term], offsets[term + 1]
        while first < end:
            last = first + 1
            if labels[first] != POSITIVE:  # nor tied with one, since those come first
                while last < end and labels[last] == labels[first]:
                    last += 1
                _add_rows(sums[labels[first]], multiplicity, proteins, first, last)
                first = last
                continue
            while last < end and levels[last] == levels[first]:
                last += 1
            others = first
            while others < last and labels[others] == POSITIVE:
                others += 1
            tied[:] = 0
            _add_rows(tied, multiplicity, proteins, first, others)
            # Positives meet the negatives above their score, then those at or above it.
            for sample in range(len(total)):
                wrong_twice[sample] += tied[sample] * negatives[sample]
                positives[sample] += tied[sample]
            if levels[first] > 0:
                _add_rows(negatives, multiplicity, proteins, others, last)
            else:
                _add_rows(known, multiplicity, proteins, others, last)
                for sample in range(len(total)):
                    negatives[sample] = total[sample] - positives[sample] - known[sample]
            for sample in range(len(total)):
                wrong_twice[sample] += tied[sample] * negatives[sample]
            first = last
        for sample in range(len(total)):
            pairs = positives[sample] * (total[sample] - positives[sample] - known[sample])
            aurocs[term, sample] = 1 - wrong_twice[sample] / (2 * pairs)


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
