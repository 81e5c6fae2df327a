"""α · a network's scores + (1 − α) · transferred ones, with α tuned on validation proteins."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from assessment.scoring.arrays import Floats
from assessment.scoring.terms.annotations import Annotations
from predictors.core.batches import Advance, Predict
from predictors.core.scores import stacked_rows, tidied
from predictors.core.sources import ScoreSource
from predictors.core.validation import Split

ALPHAS = tuple(step / 20 for step in range(21))


def blend(
    learned: ScoreSource, transferred: ScoreSource, split: Split, keep_alive: Callable[[], None]
) -> tuple[Predict, dict[str, float]]:
    """A way to predict with the best α, and the validation Fmax of the blend and of each side."""
    pair = _on_same_rows(learned.validation, transferred.validation)
    fmaxes = {}
    for alpha in ALPHAS:
        keep_alive()
        fmaxes[alpha] = split.fmax(_mixed(*pair, alpha))
    alpha = max(ALPHAS, key=lambda alpha: (fmaxes[alpha], -abs(alpha - 0.5)))

    def predict(targets: pl.DataFrame, advance: Advance) -> Annotations:
        first, second = (source.predict(targets, advance) for source in (learned, transferred))
        return weighted_mean(first, second, np.full(len(first), alpha))

    return predict, {
        "alpha": alpha,
        "validation_fmax": fmaxes[alpha],
        f"validation_fmax_of_{learned.name}": fmaxes[1],
        f"validation_fmax_of_{transferred.name}": fmaxes[0],
    }


def weighted_mean(first: Annotations, second: Annotations, alphas: Floats) -> Annotations:
    """`alphas` has the weight of `first` for each of its proteins."""
    first, second = _on_same_rows(first, second)
    return _mixed(first, second, alphas[first.owners])


def _on_same_rows(first: Annotations, second: Annotations) -> tuple[Annotations, Annotations]:
    """Both predictions, with 0 where only the other has a score."""
    owners, terms, scores = stacked_rows([first, second.for_proteins(first.proteins)])
    is_first = np.arange(len(scores)) < first.sizes.sum()
    with_scores = partial(Annotations.from_rows, first.proteins, owners, terms)
    return with_scores(scores * is_first), with_scores(scores * ~is_first)


def _mixed(first: Annotations, second: Annotations, alpha: float | Floats) -> Annotations:
    return tidied(replace(first, scores=alpha * first.scores + (1 - alpha) * second.scores))
