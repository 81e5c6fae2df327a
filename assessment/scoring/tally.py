"""Count each protein's true and false positives at every threshold, and sum them over proteins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assessment.scoring.annotations import Annotations
from assessment.scoring.arrays import Floats, Ints, Mask
from assessment.scoring.compiled import kernel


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
    weighty_truths: Floats  # ‖T‖ > 0, where the normalised ru of an empty P is 1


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
        cls, predicted: Annotations, truth: Annotations, weights: Floats, threshold_count: int
    ) -> "Tally":
        """Both are propagated, and hold only terms that count."""
        room = np.minimum(predicted.sizes, threshold_count).sum()
        offsets = np.zeros(len(truth) + 1, np.int64)
        thresholds, counts = np.empty(room, np.int32), np.empty((room, 4))
        _count_steps(
            (predicted.starts, predicted.ends, predicted.terms, predicted.scores),
            predicted.found_in(truth),
            weights,
            np.zeros((threshold_count + 1, 4)),
            (offsets, thresholds, counts),
        )
        weight = np.bincount(truth.owners, weights[truth.terms[truth.rows]], len(truth))
        totals = np.column_stack([np.ones(len(truth)), truth.sizes, weight, weight > 0])
        used = slice(offsets[-1])
        covered = predicted.sizes > 0
        return cls(threshold_count, covered, totals, offsets, thresholds[used], counts[used])

    @classmethod
    def join(cls, parts: Sequence["Tally"]) -> "Tally":
        return cls(
            parts[0].threshold_count,
            np.concatenate([part.covered for part in parts]),
            np.concatenate([part.totals for part in parts]),
            np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])),
            np.concatenate([part.thresholds for part in parts]),
            np.concatenate([part.counts for part in parts]),
        )

    def sums(self, proteins: Ints) -> Sums:
        return Sums(*self._table(proteins, np.zeros_like(proteins), 1)[0])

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
    bins: Floats,
    out: tuple[Ints, Ints, Floats],
) -> None:
    starts, ends, terms, scores = predicted
    offsets, thresholds, counts = out
    threshold_count = len(bins) - 1
    step = 0
    for protein in range(len(starts)):
        for row in range(starts[protein], ends[protein]):
            # k / n is the same double as the decimal written in a file, so 0.35 passes 0.35.
            passed = int(scores[row] * threshold_count + 0.5)
            passed -= scores[row] < passed / threshold_count
            bins[passed, 1] += 1
            if is_correct[row]:
                bins[passed, 0] += 1
                bins[passed, 2] += weights[terms[row]]
            else:
                bins[passed, 3] += weights[terms[row]]
        for passed in range(threshold_count, 0, -1):
            if bins[passed, 1]:
                thresholds[step] = passed - 1
                for column in range(4):
                    above = counts[step - 1, column] if step > offsets[protein] else 0.0
                    counts[step, column] = above + bins[passed, column]
                    bins[passed, column] = 0
                step += 1
        offsets[protein + 1] = step


@kernel
def _add_changes(
    steps: tuple[Ints, Ints, Floats], totals: Floats, proteins: Ints, into: Ints, changes: Floats
) -> None:
    """At each of a protein's steps, add how far each of its Sums moves."""
    offsets, thresholds, counts = steps
    for position in range(len(proteins)):
        protein = proteins[position]
        truth_size, truth_weight = totals[protein, 1], totals[protein, 2]
        before = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
        for step in range(offsets[protein], offsets[protein + 1]):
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
                changes[into[position], thresholds[step], series] += now[series] - before[series]
            before = now
