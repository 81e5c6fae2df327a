"""The sources of scores that blends and the ensemble combine."""

from dataclasses import dataclass

import polars as pl

from assessment.scoring.terms.annotations import Annotations
from predictors.alignment import diamond
from predictors.alignment.diamond import Search
from predictors.alignment.transfer import Rule, aligned
from predictors.core.batches import Predict
from predictors.core.examples import examples_by_aspect
from predictors.core.progress import Meter
from predictors.core.task import Task
from predictors.core.validation import Split


@dataclass(frozen=True, eq=False)
class ScoreSource:
    """A network, an alignment rule or the nearest neighbours, ready to predict one aspect."""

    name: str
    validation: Annotations  # made without the annotations of any validation protein
    predict: Predict


@dataclass(frozen=True, eq=False)
class Searches:
    """DIAMOND's hits for the targets, and for the proteins that are held back."""

    targets: Search
    validation: Search

    @classmethod
    def run(cls, task: Task, validation_share: float, meter: Meter) -> "Searches":
        """One search covers the validation proteins of every aspect, asked for or not."""
        held_back = pl.concat(
            Split.of(task.files, examples, validation_share).validation.records
            for examples in examples_by_aspect(task).values()
            if len(examples) > 1
        ).unique("protein")
        targets = task.files.target_sequences
        first, second = meter.split([len(targets), len(held_back)])
        return cls(
            diamond.search(task, targets, first),
            diamond.search(task, held_back, second, "validation proteins"),
        )

    def source(self, name: str, rule: Rule, split: Split) -> ScoreSource:
        # Only hits among the training part count, or validation proteins would find themselves.
        validation = rule(self.validation.hits(split.validation.proteins), split.training)
        return ScoreSource(name, validation, aligned(self.targets, rule, split.everything))
