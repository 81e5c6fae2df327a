"""Assemble predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assessment.scoring.annotations import Annotations
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.names import ABSENT, Names
from predictors.task import LOWEST_SCORE

DECIMALS = 5  # finer than any protocol's thresholds, and short in a file


def tidied(predictions: Annotations) -> Annotations:
    """Rounded, and without the scores below LOWEST_SCORE."""
    scores = predictions.scores.round(DECIMALS)
    return replace(predictions, scores=scores).where(scores >= LOWEST_SCORE)


def from_matrix(proteins: Names, terms: Ints, matrix: Floats) -> Annotations:
    """The scores worth keeping of a proteins × terms array. A column's term may be ABSENT."""
    owners, columns = np.nonzero((matrix >= LOWEST_SCORE) & (terms != ABSENT))
    return tidied(Annotations.from_rows(proteins, owners, terms[columns], matrix[owners, columns]))


def merged(aspects: Sequence[Annotations]) -> Annotations:
    """One prediction from those for the same proteins in each aspect."""
    return Annotations.from_rows(
        aspects[0].proteins,
        np.concatenate([part.owners for part in aspects]),
        np.concatenate([part.terms[part.rows] for part in aspects]),
        np.concatenate([part.scores[part.rows] for part in aspects]),
    )
