"""Predict a few targets at a time, so that memory does not grow with their number."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from time import monotonic
from typing import TypeAlias

import polars as pl

from assessment.scoring.compiled import slices
from assessment.scoring.terms.annotations import Annotations
from predictors.core.progress import Meter
from predictors.core.scores import merged
from predictors.core.task import Details, Prediction, Task

TARGETS_PER_BATCH = 2048

Advance: TypeAlias = Callable[[float], None]  # is told the share of the work that is done
Predict: TypeAlias = Callable[[pl.DataFrame, Advance], Annotations]  # for some of the targets


def target_batches(task: Task) -> list[pl.DataFrame]:
    """In order of name, like DIAMOND's hits, so that a batch's hits lie together."""
    targets = task.files.target_sequences.sort("protein")
    return [targets[piece] for piece in slices(len(targets), TARGETS_PER_BATCH)]


def in_batches(
    task: Task, aspects: Sequence[Predict], meter: Meter, details: Details, variant: str = ""
) -> Prediction:
    """A prediction that is computed as it is read. `aspects` has a way to predict each."""

    def predicted(targets: pl.DataFrame, share: Meter) -> Annotations:
        advances = (partial(part.update, "Predicting") for part in share.split([1] * len(aspects)))
        return merged([one(targets, told) for one, told in zip(aspects, advances, strict=True)])

    def batches() -> Iterator[Annotations]:
        targets = target_batches(task)
        for some, share in zip(targets, meter.split(list(map(len, targets))), strict=True):
            yield predicted(some, share)
            share.update("Predicting", 1)
        details["seconds"] = round(monotonic() - meter.whole.started_at, 1)

    return Prediction(batches, variant, details)
