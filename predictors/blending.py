"""α · a model's scores + (1 − α) · DIAMONDScore, with α tuned on the validation proteins."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assessment.scoring.annotations import Annotations
from assessment.scoring.compiled import slices
from predictors import alignment
from predictors.alignment import Hits
from predictors.examples import examples_by_aspect
from predictors.progress import Meter
from predictors.scores import tidied
from predictors.task import Task
from predictors.transfer import bit_score_shares
from predictors.validation import Split

ALPHAS = tuple(step / 20 for step in range(21))
_PROTEINS_PER_PIECE = 1024


@dataclass(frozen=True, eq=False)
class Blender:
    target_hits: Hits
    validation_hits: Hits

    @classmethod
    def searching(cls, task: Task, validation_share: float, meter: Meter) -> "Blender":
        """One search covers the validation proteins of every aspect, asked for or not."""
        held_back = pl.concat(
            Split.of(task.files, examples, validation_share).validation.records
            for examples in examples_by_aspect(task).values()
            if len(examples) > 1
        ).unique("protein")
        targets = task.files.target_sequences
        first, second = meter.split([len(targets), len(held_back)])
        return cls(
            alignment.search(task, targets, first),
            alignment.search(task, held_back, second, "validation proteins"),
        )

    def blend(
        self,
        target_scores: Annotations,
        split: Split,
        validation_scores: Annotations,
        keep_alive: Callable[[], None],
    ) -> tuple[Annotations, dict[str, float]]:
        """The blend for the targets, and what tuning found."""
        # Only hits among the training part count, or validation proteins would find themselves.
        aligned = bit_score_shares(self.validation_hits, split.training)
        pair = _Pair.of(validation_scores.for_proteins(split.validation.proteins), aligned)
        fmaxes = {}
        for alpha in ALPHAS:
            keep_alive()
            fmaxes[alpha] = split.fmax(pair.blended(alpha))
        alpha = max(ALPHAS, key=lambda alpha: (fmaxes[alpha], -abs(alpha - 0.5)))

        aligned = bit_score_shares(self.target_hits, split.everything)
        parts = []
        for piece in slices(len(target_scores), _PROTEINS_PER_PIECE):
            keep_alive()
            parts.append(_Pair.of(target_scores.take(piece), aligned).blended(alpha))
        tuned = {
            "alpha": alpha,
            "validation_fmax": fmaxes[alpha],
            "validation_fmax_of_network": fmaxes[1],
            "validation_fmax_of_diamond": fmaxes[0],
        }
        return Annotations.join(target_scores.proteins, parts), tuned


@dataclass(frozen=True, eq=False)
class _Pair:
    """Two predictions on the same rows, with 0 where one has no score."""

    learned: Annotations
    aligned: Annotations

    @classmethod
    def of(cls, learned: Annotations, aligned: Annotations) -> "_Pair":
        sides = (learned, aligned.for_proteins(learned.proteins))
        owners = np.concatenate([side.owners for side in sides])
        terms = np.concatenate([side.terms[side.rows] for side in sides])
        first, second = (side.scores[side.rows] for side in sides)
        columns = (np.pad(first, (0, len(second))), np.pad(second, (len(first), 0)))
        return cls(*(Annotations.from_rows(learned.proteins, owners, terms, c) for c in columns))

    def blended(self, alpha: float) -> Annotations:
        scores = alpha * self.learned.scores + (1 - alpha) * self.aligned.scores
        return tidied(replace(self.learned, scores=scores))
