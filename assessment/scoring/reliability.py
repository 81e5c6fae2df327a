"""What a method's scores are worth: over all pairs, per term, and beside another method's."""

from typing import TypedDict

import numpy as np

from assessment.scoring.arrays import Ints
from assessment.scoring.benchmark import Board
from assessment.scoring.measurement import Measurement

SCORE_BINS = 10


class ScoreBin(TypedDict):
    score: float  # the mean
    correct: float  # the share
    pairs: int


def calibration(measurement: Measurement, board: Board) -> list[ScoreBin]:
    """The bins that hold a prediction. Each includes its lower edge, and the last includes 1."""
    matches = measurement.pairs(board.aspect).matches.take(measurement.benchmark.members(board))
    scores = matches.predicted.scores[rows := matches.predicted.rows]
    places = np.searchsorted(np.arange(1, SCORE_BINS) / SCORE_BINS, scores, side="right")
    sums = (np.bincount(places, w).tolist() for w in (None, scores, matches.is_correct[rows]))
    return [
        ScoreBin(score=total / pairs, correct=correct / pairs, pairs=pairs)
        for pairs, total, correct in zip(*sums, strict=True)
        if pairs
    ]


def term_scores(measurement: Measurement, board: Board) -> dict[str, list[float]]:
    """By ID, the AUROC and average precision of the terms with enough proteins, in full mode."""
    members = measurement.benchmark.members(board)
    terms, _, aurocs = measurement.term_aurocs(board, "full")
    rankings, _ = measurement.pairs(board.aspect).term_rankings(members, members)
    values = np.column_stack([aurocs, rankings.average_precisions(len(members))]).round(6)
    ids = measurement.benchmark.ontology.terms.take(terms).series
    return dict(zip(ids, values.tolist(), strict=True))


def predicted_pairs(measurement: Measurement, board: Board) -> Ints:
    """A number for each (protein, term) pair that passes the threshold of the method's Fmax."""
    tau = measurement.result(board, "full", ["fmax"]).scores["fmax"].tau or 1
    predicted = measurement.pairs(board.aspect).matches.predicted
    passing = predicted.where(predicted.scores >= tau).take(measurement.benchmark.members(board))
    return np.sort(passing.owners.astype(np.int64) << 32 | passing.terms[passing.rows])


def likeness(first: Ints, second: Ints) -> float | None:
    """The Jaccard index of two methods' `predicted_pairs`."""
    both = len(np.intersect1d(first, second, assume_unique=True))
    either = len(first) + len(second) - both
    return both / either if either else None
