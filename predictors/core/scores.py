"""Round predictions, and join them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.terms.annotations import Annotations
from predictors.core.task import LOWEST_SCORE

PROTEINS_PER_PIECE = 2048  # that are worked on at a time, to spare memory
DECIMALS = 5  # finer than any protocol's thresholds, and short in a file


def tidied(predictions: Annotations) -> Annotations:
    """Rounded, and without the scores below LOWEST_SCORE."""
    scores = predictions.scores.round(DECIMALS)
    return replace(predictions, scores=scores).where(scores >= LOWEST_SCORE)


def stacked_rows(parts: Sequence[Annotations]) -> tuple[Ints, Ints, Floats]:
    """The owners, terms and scores of several predictions for the same proteins, end to end."""
    return (
        np.concatenate([part.owners for part in parts]),
        np.concatenate([part.terms[part.rows] for part in parts]),
        np.concatenate([part.scores[part.rows] for part in parts]),
    )


def merged(aspects: Sequence[Annotations]) -> Annotations:
    """One prediction from those for the same proteins in each aspect."""
    return Annotations.from_rows(aspects[0].proteins, *stacked_rows(aspects))
