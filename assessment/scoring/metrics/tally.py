"""Count each protein's true and false positives at every threshold, and sum them over proteins."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assessment.scoring.arrays import Floats, Ints, Mask, joined
from assessment.scoring.compiled import index, kernel
from assessment.scoring.metrics.matches import Matches
from assessment.scoring.terms.annotations import Annotations


class Sums(NamedTuple):
    """Sums over proteins, by threshold. A protein that predicts nothing adds 0 to each.

    T is a protein's truth, P its terms scored at or above the threshold, and ‖·‖ is summed IA.
    """

    predicting: Floats  # P is not empty
    precision: Floats  # |P∩T| / |P|
    recall: Floats  # |P∩T| / |T|
    weighted_predicting: Floats  # ‖P‖ > 0
    weighted_precision: Floats  # ‖P∩T‖ / ‖P‖
    weighted_recall: Floats  # ‖P∩T‖ / ‖T‖
    correct: Floats  # |P∩T|
    predicted: Floats  # |P|
    correct_weight: Floats  # ‖P∩T‖
    wrong_weight: Floats  # ‖P∖T‖
    normal_ru_change: Floats  # ‖T∖P‖ / ‖P∪T‖, less its value when P is empty
    normal_mi: Floats  # ‖P∖T‖ / ‖P∪T‖


class Totals(NamedTuple):
    """Sums over the proteins that a mode averages over. They do not depend on the threshold."""

    proteins: Floats
    truth_size: Floats
    truth_weight: Floats
    truths_with_weight: Floats  # ‖T‖ > 0, where the normalised ru of an empty P is 1


SERIES = len(Sums._fields)


@dataclass(frozen=True, eq=False)
class Tally:
    """Each protein's steps: the thresholds at which its P grows, from the highest down.

    Steps, rather than a protein × threshold table, make fine thresholds nearly free.
    """

    threshold_count: int
    covered: Mask
    totals: Floats  # proteins × Totals
    offsets: Ints  # protein i owns the steps offsets[i]:offsets[i + 1]
    thresholds: Ints  # per step; k stands for (k + 1) / threshold_count
    counts: Floats  # steps × (|P∩T|, |P|, ‖P∩T‖, ‖P∖T‖)

    @classmethod
    def of(
        cls, matches: Matches, truth: Annotations, weights: Floats, threshold_count: int
    ) -> "Tally":
        predicted = matches.predicted
        room = np.minimum(predicted.sizes, threshold_count).sum() + 1
        offsets = np.zeros(len(truth) + 1, np.int64)
        thresholds, counts = np.empty(room, np.int32), np.empty((room, 4))
        _count_steps(
            (predicted.starts, predicted.ends, predicted.terms, predicted.scores),
            matches.is_correct,
            weights,
            np.arange(threshold_count + 1) / threshold_count,
            np.zeros((threshold_count + 1, 4)),
            (offsets, thresholds, counts),
        )
        weight = np.bincount(truth.owners, weights[truth.terms[truth.rows]], len(truth))
        totals = np.column_stack([np.ones(len(truth)), truth.sizes, weight, weight > 0])
        used = slice(offsets[-1])
        covered = predicted.sizes > 0
        return cls(threshold_count, covered, totals, offsets, thresholds[used], counts[used])

    @classmethod
    def join(cls, threshold_count: int, parts: Iterable["Tally"]) -> "Tally":
        covered, totals, steps, thresholds, counts = joined(
            (part.covered, part.totals, np.diff(part.offsets), part.thresholds, part.counts)
            for part in parts
        )
        return cls(
            threshold_count, covered, totals, np.append(0, steps.cumsum()), thresholds, counts
        )

    def take(self, proteins: Ints) -> "Tally":
        sizes = np.diff(self.offsets)[proteins]
        offsets = np.append(0, sizes.cumsum())
        steps = np.repeat(self.offsets[proteins] - offsets[:-1], sizes) + np.arange(offsets[-1])
        by_protein = (self.covered[proteins], self.totals[proteins], offsets)
        return Tally(self.threshold_count, *by_protein, self.thresholds[steps], self.counts[steps])

    def sums(self, groups: Sequence[Ints]) -> tuple[Sums, Totals]:
        """Over each group of proteins. A series is groups × thresholds, and a total groups × 1."""
        proteins = np.concatenate(groups)
        into = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        order = np.argsort(proteins, kind="stable")
        table = self._table(proteins[order], into[order], len(groups))
        totals = np.array([self.totals[group].sum(axis=0) for group in groups])
        return Sums(*table.transpose(1, 0, 2)), Totals(*totals.T[:, :, None])

    def per_protein(self, proteins: Ints) -> Floats:
        """What each protein adds to the sums: proteins × Sums × thresholds."""
        return self._table(proteins, np.arange(len(proteins)), len(proteins))

    def _table(self, proteins: Ints, into: Ints, rows: int) -> Floats:
        changes = np.zeros((rows, self.threshold_count, SERIES))
        steps = (self.offsets, self.thresholds, self.counts)
        _add_changes(steps, self.totals, proteins, into, changes)
        falling = changes[:, ::-1]
        np.cumsum(falling, axis=1, out=falling)
        return changes.transpose(0, 2, 1)


@kernel
def _count_steps(
    predicted: tuple[Ints, Ints, Ints, Floats],
    is_correct: Mask,
    weights: Floats,
    edges: Floats,
    bins: Floats,
    out: tuple[Ints, Ints, Floats],
) -> None:
    starts, ends, terms, scores = predicted
    offsets, thresholds, counts = out
    threshold_count, step = len(bins) - 1, 0
    for protein in range(len(starts)):
        for row in range(index(starts[protein]), index(ends[protein])):
            # k / n is the same double as the decimal written in a file, so 0.35 passes 0.35.
            nearest = int(scores[row] * threshold_count + 0.5)
            passed = index(nearest - (scores[row] < edges[index(nearest)]))
            bins[passed, 0] += is_correct[row]
            bins[passed, 1] += 1
            bins[passed, index(3 - is_correct[row])] += weights[index(terms[row])]
        above = (0.0, 0.0, 0.0, 0.0)
        for passed in range(threshold_count, 0, -1):
            new, to = bins[index(passed)], index(step)
            above = (above[0] + new[0], above[1] + new[1], above[2] + new[2], above[3] + new[3])
            thresholds[to] = passed - 1
            for column in range(4):
                counts[to, column] = above[column]
            step += new[1] > 0  # or the next one takes its place
        bins[:] = 0
        offsets[protein + 1] = step


@kernel
def _add_changes(
    steps: tuple[Ints, Ints, Floats], totals: Floats, proteins: Ints, into: Ints, changes: Floats
) -> None:
    """At each of a protein's steps, add how far each of its Sums moves."""
    offsets, thresholds, counts = steps
    moves = np.empty((changes.shape[1], SERIES))
    for position in range(len(proteins)):
        protein = proteins[position]
        own = slice(offsets[protein], offsets[protein + 1])
        if position == 0 or protein != proteins[position - 1]:
            _find_moves(counts[own], totals[protein, 1], totals[protein, 2], moves)
        table = changes[into[position]]
        for step, threshold in enumerate(thresholds[own]):
            for series in range(SERIES):
                table[index(threshold), series] += moves[index(step), series]


@kernel
def _find_moves(counts: Floats, truth_size: float, truth_weight: float, moves: Floats) -> None:
    before = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for step in range(len(counts)):
        correct, predicted = counts[step, 0], counts[step, 1]
        correct_weight, wrong_weight = counts[step, 2], counts[step, 3]
        predicted_weight, union = correct_weight + wrong_weight, truth_weight + wrong_weight
        now = (
            1.0,
            correct / predicted,
            correct / truth_size if truth_size else 0.0,
            1.0 if predicted_weight else 0.0,
            correct_weight / predicted_weight if predicted_weight else 0.0,
            correct_weight / truth_weight if truth_weight else 0.0,
            correct,
            predicted,
            correct_weight,
            wrong_weight,
            (truth_weight - correct_weight) / union - 1 if truth_weight else 0.0,
            wrong_weight / union if union else 0.0,
        )
        for series in range(SERIES):
            moves[step, series] = now[series] - before[series]
        before = now
