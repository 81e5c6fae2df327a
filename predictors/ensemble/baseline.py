"""The ensemble from start to end: train its parts, fit the ranker, and apply both."""

from collections.abc import Callable
from copy import copy
from functools import partial

import numpy as np
import polars as pl

from assessment.scoring.errors import InputError
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.aspects import aspect_label
from assessment.scoring.terms.propagation import propagate
from predictors.alignment.transfer import bit_score_shares, highest_identities
from predictors.core.batches import Advance, Predict
from predictors.core.scores import tidied
from predictors.core.sources import ScoreSource, Searches
from predictors.core.task import Facts, Prediction, Task
from predictors.ensemble import knowledge
from predictors.ensemble.candidates import Candidates
from predictors.ensemble.frequencies import Frequencies, known_taxa
from predictors.ensemble.ranker import FOLDS, fit_ranker
from predictors.ensemble.resemblance import resemblance
from predictors.esm.head import ESM
from predictors.esm.neighbours import neighbour_source
from predictors.neural.baseline import Pipeline
from predictors.neural.learner import Learner
from predictors.neural.networks.deepgocnn import DEEPGOCNN
from predictors.neural.networks.tale import TALE

ARCHITECTURES = (ESM, DEEPGOCNN, TALE)


def predict_by_ranking(task: Task) -> Prediction:
    pipeline = Pipeline(task)
    learners = _learners(task)
    for role in task.files.paths.keys() & {"electronic", "network"}:
        getattr(task.files, role)  # so that a faulty file is refused before any training
    searches = pipeline.learn(learners, with_searches=True)
    assert searches
    return pipeline.predict(learners[0], partial(_ranking, learners, searches))


def _ranking(
    learners: list[Learner], searches: Searches, aspect: str, keep_alive: Callable[[], None]
) -> tuple[Predict, Facts]:
    files, split = learners[0].task.files, learners[0].fittings[aspect].split
    ontology, (training_taxa, target_taxa) = files.ontology, known_taxa(files)
    parts: list[ScoreSource] = [
        searches.source("diamond", bit_score_shares, split),
        searches.source("identity", highest_identities, split),
        neighbour_source(learners[0], aspect, keep_alive),
        *(learner.source(aspect, learner.architecture.name) for learner in learners),
    ]
    parts.append(knowledge.other_aspects_source(files, split))
    if "network" in files.paths:
        parts.append(knowledge.network_source(files, split))
    at_fixed_weight = None
    if "electronic" in files.paths:
        if knowledge.can_learn_from_electronic(files, split):
            parts.append(knowledge.electronic_source(files, split))
        else:
            at_fixed_weight = knowledge.electronic_source(files, split)
    held_back = Candidates.of(
        [part.validation for part in parts],
        Frequencies(split.training, training_taxa, len(ontology)),
        training_taxa,
        ontology,
    )
    weights = resemblance(files, split.validation)
    ranker, unseen = fit_ranker(held_back, split.validation.annotations, weights, keep_alive)
    frequencies = Frequencies(split.everything, training_taxa, len(ontology))

    def predict(targets: pl.DataFrame, advance: Advance) -> Annotations:
        scores = [
            part.predict(targets, partial(_advance_within, advance, number, len(parts)))
            for number, part in enumerate(parts)
        ]
        candidates = Candidates.of(scores, frequencies, target_taxa, ontology)
        ranked = tidied(propagate(candidates.scored(ranker(candidates)), ontology))
        if at_fixed_weight:
            return knowledge.with_fixed_weight(ranked, at_fixed_weight.predict(targets, advance))
        return ranked

    details: Facts = {
        "validation_proteins": int(np.count_nonzero(weights)),
        "validation_fmax": split.fmax(held_back.scored(unseen)),
        **{f"validation_fmax_of_{part.name}": split.fmax(part.validation) for part in parts},
        **({"electronic_weight": knowledge.ELECTRONIC_WEIGHT} if at_fixed_weight else {}),
        "parts": {learner.architecture.name: learner.details(aspect) for learner in learners},
    }
    return predict, details


def _advance_within(advance: Advance, number: int, count: int, done: float) -> None:
    advance((number + done) / count)


def _learners(task: Task) -> list[Learner]:
    """One for each network. Input that the ranker cannot use is refused before any training."""
    learners = []
    for architecture, settings in zip(ARCHITECTURES, _settings_by_part(task.settings), strict=True):
        own = copy(task)
        own.settings = settings
        learners.append(Learner(own, architecture, is_combined=True))
    splits = [{a: f.split.key for a, f in learner.fittings.items()} for learner in learners]
    if any(split != splits[0] for split in splits):
        raise InputError(
            "The ensemble's parts must have the same aspects and hold back the same proteins. "
            "Name a profile, and give them all one validation_share."
        )
    for aspect, fitting in learners[0].fittings.items():
        if (count := np.count_nonzero(resemblance(task.files, fitting.split.validation))) < FOLDS:
            raise InputError(
                f"The ensemble needs {FOLDS} validation proteins in {aspect_label(aspect)} with a "
                f"term other than the root or protein binding, and has {count}. Add training "
                "proteins, or raise the setting validation_share."
            )
    return learners


def _settings_by_part(settings: dict[str, object]) -> list[dict[str, object]]:
    """`tale.epochs` is for one part, and overrides `epochs`, which is for all that have it."""
    by_part: list[dict[str, object]] = [{} for _ in ARCHITECTURES]
    for name in sorted(settings, key=lambda name: "." in name):
        part, _, setting = name.rpartition(".")
        takers = [
            own
            for architecture, own in zip(ARCHITECTURES, by_part, strict=True)
            if part == architecture.name
            or (not part and setting in vars(architecture.profiles["small"]))
        ]
        if not takers:
            names = ", ".join(architecture.name for architecture in ARCHITECTURES)
            raise InputError(f"None of the ensemble's parts ({names}) has a setting {name!r}.")
        for own in takers:
            own[setting] = settings[name]
    return by_part
