"""The metrics that rank (protein, term) pairs by their exact scores: AuPRC and term AUROC.

An unscored pair has the score 0. A known pair is neither positive nor negative.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from assessment.scoring.arrays import Floats, Ints, Mask
from assessment.scoring.benchmark import AspectTruth
from assessment.scoring.compiled import index, kernel
from assessment.scoring.metrics.matches import Matches
from assessment.scoring.metrics.term_rankings import TermRankings
from assessment.scoring.protocol import Protocol
from assessment.scoring.terms.annotations import Annotations

_BUCKETS = 1 << 16  # a power of two, so that multiplying a score by it is exact


class Pairs:
    """One aspect's matches, in the order of their scores."""

    def __init__(self, matches: Matches, aspect: AspectTruth, protocol: Protocol) -> None:
        self.matches = matches
        self._aspect = aspect
        self._protocol = protocol

    def auprc(self, proteins: Ints) -> float:
        aspect, predicted = self._aspect, self.matches.predicted
        positives = aspect.truth.sizes[proteins].sum()
        if not positives:
            return float("nan")
        pairs = len(proteins) * aspect.countable_terms - aspect.known.sizes[proteins].sum()
        ranks, rank_count = self._ranks
        counts = _counts((predicted.starts[proteins], predicted.ends[proteins], ranks), rank_count)
        predicted_down_to, correct_down_to = _running_sums(counts)
        # The last point takes in the unscored pairs.
        correct = np.append(correct_down_to, positives)
        precision = correct / np.append(predicted_down_to, pairs)
        if self._protocol.auprc_rule == "trapezoid":
            precision = (precision + np.append(1, precision[:-1])) / 2
        return float(np.sum(precision * np.diff(correct, prepend=0)) / positives)

    def aurocs(self, groups: Sequence[Ints]) -> Floats:
        """terms × groups of proteins, all in one pass. NaN where a term has no AUROC."""
        membership = np.zeros((len(self._aspect.truth), len(groups)), np.uint8)
        for column, proteins in enumerate(groups):
            membership[proteins, column] = 1
        return self._rankings.aurocs(membership, self._protocol.min_positives)

    def term_rankings(self, proteins: Ints, among: Ints) -> tuple[TermRankings, Ints]:
        """The terms that have an AUROC on `proteins`, and their numbers of positives.

        The proteins are numbered by their place in `among`.
        """
        places = np.full(len(self._aspect.truth), -1, np.int32)
        places[proteins] = np.searchsorted(among, proteins)
        rankings = self._rankings
        positives, known = (
            self._term_counts(source.take(proteins))[rankings.terms]
            for source in (self._aspect.truth, self._aspect.known)
        )
        enough = positives >= self._protocol.min_positives
        eligible = np.flatnonzero(enough & (positives + known < len(proteins)))
        return rankings.among(eligible, places), positives[eligible]

    def _term_counts(self, source: Annotations) -> Ints:
        return _counts((source.starts, source.ends, source.terms), self._aspect.terms.stop)

    @cached_property
    def _correct(self) -> Annotations:
        return self.matches.predicted.where(self.matches.is_correct)

    @cached_property
    def _ranks(self) -> tuple[Ints, int]:
        """Each pair's rank as in TermRankings, and the number of ranks.

        A level is a place among the scores of correct pairs. Neither metric tells apart the wrong
        pairs between two of those scores, so they can share one.
        """
        scores = self.matches.predicted.scores
        cuts = np.unique(np.append(self._correct.scores, np.inf))
        buckets = np.bincount((cuts[:-1] * _BUCKETS).astype(np.int32) + 1, minlength=_BUCKETS + 2)
        ranks = np.empty(len(scores), np.int32)
        _find_ranks(scores, self.matches.is_correct, cuts, buckets.cumsum(dtype=np.int32), ranks)
        return ranks, 4 * len(cuts)

    @cached_property
    def _rankings(self) -> TermRankings:
        """Of the terms that could have an AUROC on any board. One number per pair sorts fastest."""
        truth, known = self._aspect.truth, self._aspect.known
        frequent = np.flatnonzero(self._term_counts(truth) >= self._protocol.min_positives)
        ranks, rank_count = self._ranks
        protein_bits, rank_bits = len(truth).bit_length(), rank_count.bit_length()
        assert len(frequent).bit_length() + rank_bits + protein_bits < 63
        first_keys = np.arange(len(frequent) + 1) << (rank_bits + protein_bits)
        last_keys = np.zeros(self._aspect.terms.stop, np.int64)
        last_keys[frequent] = first_keys[1:] - 1
        missed = truth.where(~truth.found_in(self._correct))
        sources = [
            (self.matches.predicted, ranks),
            (missed, np.ones_like(missed.terms)),
            (known, np.zeros_like(known.terms)),
        ]
        keys, size = np.empty(sum(source.sizes.sum() for source, _ in sources) + 1, np.int64), 0
        for source, own_ranks in sources:
            rows = (source.starts, source.ends, source.terms, own_ranks)
            size = _add_keys(rows, last_keys, protein_bits, keys, size)
        (keys := keys[:size]).sort()
        offsets, halves = np.searchsorted(keys, first_keys), keys.view(np.int32).reshape(-1, 2)
        _split_keys(keys, protein_bits, rank_bits, halves)
        return TermRankings(frequent, offsets, *halves.T)


@kernel
def _counts(rows: tuple[Ints, Ints, Ints], length: int) -> Ints:
    """How often each value occurs in some proteins' rows."""
    starts, ends, values = rows
    counts = np.zeros(length, np.int64)
    for protein in range(len(starts)):
        for row in range(index(starts[protein]), index(ends[protein])):
            counts[index(values[row])] += 1
    return counts


@kernel
def _running_sums(counts: Ints) -> tuple[Ints, Ints]:
    """From the best level down, at each that has a pair: the pairs so far, and the correct ones."""
    sums, size, pairs, correct = np.empty((2, len(counts) // 2), np.int64), 0, 0, 0
    for rank in range(len(counts) - 2, 0, -2):
        at_level = counts[rank] + counts[rank + 1]
        pairs, correct = pairs + at_level, correct + counts[rank + 1]
        sums[0, size], sums[1, size] = pairs, correct
        size += at_level > 0
    return sums[0, :size], sums[1, :size]


@kernel
def _find_ranks(
    scores: Floats, is_correct: Mask, cuts: Floats, first_cuts: Ints, ranks: Ints
) -> None:
    """A binary search, among only the cuts of the score's own bucket."""
    for row in range(len(scores)):
        score = scores[row]
        bucket = int(score * _BUCKETS)
        low, high = np.int64(first_cuts[index(bucket)]), np.int64(first_cuts[index(bucket + 1)])
        while low + 1 < high:
            middle = (low + high) >> 1
            if cuts[index(middle)] <= score:
                low = middle
            else:
                high = middle
        low += cuts[index(low)] < score
        level = 2 * low + 1 + (cuts[index(low)] == score)
        ranks[row] = 2 * level + is_correct[row]


@kernel
def _add_keys(
    rows: tuple[Ints, Ints, Ints, Ints], last_keys: Ints, protein_bits: int, keys: Ints, size: int
) -> int:
    """Rank and protein count down from the term's last key. A term without one is overwritten."""
    starts, ends, terms, ranks = rows
    for protein in range(len(starts)):
        for row in range(index(starts[protein]), index(ends[protein])):
            last_key = last_keys[index(terms[row])]
            keys[index(size)] = last_key - (np.int64(ranks[row]) << protein_bits | protein)
            size += last_key > 0
    return size


@kernel
def _split_keys(keys: Ints, protein_bits: int, rank_bits: int, halves: Ints) -> None:
    """Each key's protein and rank take its place in memory."""
    for entry in range(len(keys)):
        key = ~keys[entry]
        halves[entry, 0] = key & ((1 << protein_bits) - 1)
        halves[entry, 1] = key >> protein_bits & ((1 << rank_bits) - 1)
