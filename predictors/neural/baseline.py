"""Run a baseline that has a network: alone, or blended with terms from similar proteins."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from assessment.scoring.terms.aspects import aspect_label
from predictors.alignment.transfer import bit_score_shares
from predictors.core.batches import Predict, in_batches
from predictors.core.blending import blend
from predictors.core.progress import Meter
from predictors.core.sources import ScoreSource, Searches
from predictors.core.task import Details, Facts, Prediction, Task
from predictors.neural.learner import Learner
from predictors.neural.settings import Architecture

ALIGNING_COST = 20  # of one protein, in passes through a small network
PREDICTING_COST = 6

# Both are given an aspect, and a function to call now and then so that the run can be cancelled.
Combine: TypeAlias = Callable[[str, Callable[[], None]], tuple[Predict, Facts]]
MakeSource: TypeAlias = Callable[[Learner, str, Callable[[], None]], ScoreSource]


def predict_by_network(
    task: Task,
    architecture: Architecture,
    with_diamond: bool = False,
    with_source: MakeSource | None = None,
) -> Prediction:
    """The network's own scores, or their blend with DIAMONDScore's or another source's."""
    pipeline = Pipeline(task)
    learner = Learner(task, architecture, is_combined=with_diamond or bool(with_source))
    searches = pipeline.learn([learner], with_diamond)

    def combine(aspect: str, keep_alive: Callable[[], None]) -> tuple[Predict, Facts]:
        if with_source:
            other = with_source(learner, aspect, keep_alive)
        elif searches:
            other = searches.source("diamond", bit_score_shares, learner.fittings[aspect].split)
        else:
            return partial(learner.predict, aspect), learner.details(aspect)
        own, split = learner.source(aspect, "network"), learner.fittings[aspect].split
        predict, tuned = blend(own, other, split, keep_alive)
        return predict, learner.details(aspect) | tuned

    return pipeline.predict(learner, combine)


class Pipeline:
    """Search, train and predict, as every baseline with a network does, and report progress."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._rest = Meter.reporting_to(task.report)
        self._rest.update("Reading the data")
        self._targets = task.files.target_sequences
        self._details = Details()

    def learn(self, learners: list[Learner], with_searches: bool = False) -> Searches | None:
        count, searches = len(self._targets), None
        aligning, *learning, self._rest = self._rest.split(
            [
                ALIGNING_COST * count * with_searches,
                *(sum(learner.costs()) for learner in learners),
                PREDICTING_COST * count * sum(len(learner.aspects) for learner in learners),
            ]
        )
        if with_searches:  # before training, so that trouble with DIAMOND shows at once
            # Saved models may have held back different shares. The largest includes the others.
            share = max(one.settings.validation_share for one in learners[0].fittings.values())
            searches = Searches.run(self.task, share, aligning)
            self._details["diamond"] = searches.targets.details
        for learner, meter in zip(learners, learning, strict=True):
            learner.learn(meter)
        return searches

    def predict(self, learner: Learner, combine: Combine) -> Prediction:
        """`learner` gives the aspects, the profile and the device."""
        predicts, by_aspect = [], {}
        for aspect in learner.aspects:
            keep_alive = partial(self._rest.update, f"Tuning {aspect_label(aspect)}")
            predict, by_aspect[aspect] = combine(aspect, keep_alive)
            predicts.append(predict)
        details = Details(device=learner.hardware.description, aspects=by_aspect) | self._details
        return in_batches(self.task, predicts, self._rest, details, learner.variant)
