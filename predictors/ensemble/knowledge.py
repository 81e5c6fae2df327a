"""The ensemble's parts that read what was known of a protein at t0, beside its sequence."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.propagation import propagate
from predictors.core.batches import Predict
from predictors.core.blending import weighted_mean
from predictors.core.sources import ScoreSource
from predictors.core.validation import Split
from predictors.knowledge.accessions import looked_up, own_names
from predictors.knowledge.other_aspects import OtherAspects
from predictors.knowledge.partners import Network

ELECTRONIC_WEIGHT = 0.15  # where the ranker cannot learn one
_LEAST_COVERED = 0.5  # of the validation proteins
_MOST_REPEATED = 0.7  # of those proteins' own annotations


def network_source(files: ChallengeFiles, split: Split) -> ScoreSource:
    network, held, known = Network(files.network), split.validation.proteins, split.everything
    return ScoreSource(
        "network",
        network.shares(held, own_names(held), split.training.annotations),
        _by_name(lambda targets: network.shares(targets, files.accessions, known.annotations)),
    )


def other_aspects_source(files: ChallengeFiles, split: Split) -> ScoreSource:
    among_training, among_all = (
        OtherAspects(examples, files.training, files.ontology)
        for examples in (split.training, split.everything)
    )
    # Every second protein goes without its terms, as a No Knowledge target must.
    held = files.training.for_proteins(split.validation.proteins)
    held = replace(held, ends=np.where(np.arange(len(held)) % 2, held.starts, held.ends))

    def predict(targets: Names) -> Annotations:
        return among_all.shares(looked_up(files.training, files.accessions, targets))

    return ScoreSource("other_aspects", among_training.shares(held), _by_name(predict))


def electronic_source(files: ChallengeFiles, split: Split) -> ScoreSource:
    known = propagate(files.electronic, files.ontology, aspect=split.validation.aspect)
    predict = _by_name(lambda targets: looked_up(known, files.accessions, targets))
    return ScoreSource("electronic", known.for_proteins(split.validation.proteins), predict)


def can_learn_from_electronic(files: ChallengeFiles, split: Split) -> bool:
    """Not from a file that skips the training proteins, or that repeats their labels."""
    electronic = files.electronic.for_proteins(split.validation.proteins)
    covered = np.flatnonzero(electronic.sizes)
    if len(covered) < _LEAST_COVERED * len(electronic):
        return False
    labels = files.training.for_proteins(split.validation.proteins).take(covered)
    labels = labels.where(np.isin(labels.terms, files.ontology.aspects[split.validation.aspect]))
    return bool(labels.found_in(electronic.take(covered))[labels.rows].mean() <= _MOST_REPEATED)


def with_fixed_weight(ranked: Annotations, electronic: Annotations) -> Annotations:
    """A target without an electronic term in the aspect keeps its scores."""
    return weighted_mean(ranked, electronic, 1 - ELECTRONIC_WEIGHT * (electronic.sizes > 0))


def _by_name(predict: Callable[[Names], Annotations]) -> Predict:
    def for_records(targets: pl.DataFrame, advance: object) -> Annotations:
        return predict(Names(targets["protein"]))

    return for_records
