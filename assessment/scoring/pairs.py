"""The metrics that rank (protein, term) pairs by their exact scores: AuPRC and term AUROC.

An unscored pair has the score 0. A known pair is neither positive nor negative.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from assessment.scoring.annotations import Annotations
from assessment.scoring.arrays import Floats, Ints, Mask
from assessment.scoring.benchmark import AspectTruth
from assessment.scoring.compiled import kernel
from assessment.scoring.protocol import Protocol

NEGATIVE, POSITIVE, KNOWN = 0, 1, 2


@dataclass(frozen=True, eq=False)
class TermRankings:
    """For some terms, the proteins that are scored, positive or known, best score first."""

    terms: Ints
    positives: Ints
    offsets: Ints  # term i owns the entries offsets[i]:offsets[i + 1]
    proteins: Ints
    scores: Floats
    labels: Ints

    def aurocs(self, multiplicity: Floats) -> Floats:
        """terms × samples, from how often each sample holds each protein (proteins × samples).

        NaN where a sample has no positive or no negative for the term.
        """
        aurocs = np.empty((len(self.terms), multiplicity.shape[1]), multiplicity.dtype)
        entries = (self.offsets, self.proteins, self.scores, self.labels)
        _aurocs(entries, multiplicity, multiplicity.sum(axis=0), aurocs)
        return aurocs

    def mean_auroc(self, multiplicity: Floats) -> Floats:
        aurocs = self.aurocs(multiplicity)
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
        rows = self.predicted.take(proteins).rows
        levels = self._levels[rows]
        at_level = np.bincount(levels)
        correct_at_level = np.bincount(levels[self.is_correct[rows]], minlength=len(at_level))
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
        terms, owners, scores, labels = self._entries
        here = np.flatnonzero(place[owners] >= 0)
        span = terms.max(initial=0) + 1
        counts = np.bincount(terms[here] * 3 + labels[here], minlength=span * 3).reshape(span, 3)
        negatives = len(proteins) - counts[:, POSITIVE] - counts[:, KNOWN]
        eligible = (counts[:, POSITIVE] >= self._protocol.min_positives) & (negatives > 0)
        here = here[eligible[terms[here]]]
        return TermRankings(
            np.flatnonzero(eligible),
            counts[eligible, POSITIVE],
            np.append(0, np.cumsum(counts[eligible].sum(axis=1))),
            place[owners[here]],
            scores[here],
            labels[here],
        )

    @cached_property
    def _levels(self) -> Ints:
        """Each pair's place among the scores of correct pairs, from the top.

        Recall moves only at those scores, so the wrong pairs between two of them can share one
        level, and no full sort is needed.
        """
        scores = self.predicted.scores
        cuts = np.unique(np.append(scores[self.is_correct], np.inf))
        above = np.searchsorted(cuts, scores)
        levels: Ints = (2 * (len(cuts) - above) + (cuts[above] != scores)).astype(np.int32)
        return levels

    @cached_property
    def _entries(self) -> tuple[Ints, Ints, Floats, Ints]:
        """Term, protein, score and label, for the terms that could have an AUROC on any board."""
        truth, known, predicted = self._aspect.truth, self._aspect.known, self.predicted
        true_terms, positives = np.unique(truth.terms[truth.rows], return_counts=True)
        frequent = true_terms[positives >= self._protocol.min_positives]

        def entries(source: Annotations, wanted: Mask, label: int, scored: bool) -> pl.DataFrame:
            chosen = source.where(wanted & np.isin(source.terms, frequent, kind="table"))
            rows = chosen.rows
            return pl.DataFrame(
                {
                    "term": chosen.terms[rows],
                    "protein": chosen.owners,
                    "score": chosen.scores[rows] * scored,
                    "label": np.full(len(rows), label, np.int8),
                }
            )

        table = pl.concat(
            [
                entries(predicted, self.is_correct, POSITIVE, scored=True),
                entries(predicted, ~self.is_correct, NEGATIVE, scored=True),
                entries(truth, ~truth.found_in(predicted), POSITIVE, scored=False),
                entries(known, known.scores > 0, KNOWN, scored=False),
            ]
        ).sort("term", -pl.col("score"), pl.col("label") != POSITIVE, "protein")
        terms, owners, scores, labels = (column.to_numpy() for column in table)
        return terms, owners, scores, labels


@kernel
def _aurocs(
    entries: tuple[Ints, Ints, Floats, Ints], multiplicity: Floats, total: Floats, aurocs: Floats
) -> None:
    """1 − the share of (positive, negative) pairs in the wrong order, where a tie counts half."""
    offsets, proteins, scores, labels = entries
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
            while last < end and scores[last] == scores[first]:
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
            if scores[first] > 0:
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
def _add_rows(into: Floats, table: Floats, rows: Ints, first: int, end: int) -> None:
    """Four at a time, which spares three of every four writes."""
    while first + 4 <= end:
        a, b, c, d = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
        for column in range(len(into)):
            into[column] += (
                table[a, column] + table[b, column] + table[c, column] + table[d, column]
            )
        first += 4
    for row in rows[first:end]:
        for column in range(len(into)):
            into[column] += table[row, column]
