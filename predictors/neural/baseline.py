"""A task from start to end for any architecture, alone or blended with DIAMONDScore."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from time import monotonic
from typing import Any

from assessment.scoring.aspects import aspect_label, in_customary_order
from assessment.scoring.errors import InputError
from predictors.blending import Blender
from predictors.examples import examples_by_aspect, wanted_examples
from predictors.neural.fitting import Fitting, latest_path
from predictors.neural.hardware import Hardware
from predictors.neural.model import Model
from predictors.neural.settings import Architecture
from predictors.neural.vocabulary import Vocabulary
from predictors.progress import Meter
from predictors.scores import merged
from predictors.task import Prediction, Task
from predictors.validation import Split


def predict_by_network(task: Task, architecture: Architecture, blend: bool = False) -> Prediction:
    started, hardware = monotonic(), Hardware.best()
    whole = Meter.reporting_to(task.report)
    whole.update("Reading the data")
    targets, ontology = task.files.target_sequences, task.files.ontology
    saved = _saved_models(task, architecture) if task.is_saved_model else {}
    if saved:
        fittings = [_fitting_of(m, task, architecture, hardware) for m in saved.values() if blend]
    else:
        fittings = _fittings(task, architecture, hardware)
    aspects = list(saved) or [fitting.split.everything.aspect for fitting in fittings]

    # Rough costs, in passes of one protein through one network.
    training_costs = [3 * len(f.split.training) * f.settings.passes for f in fittings]
    aligning, training, predicting = whole.split(
        [20 * len(targets) * blend, sum(training_costs), 6 * len(targets) * len(aspects)]
    )
    blender = None
    if blend:  # before training, so that trouble with DIAMOND shows at once
        blender = Blender.searching(task, fittings[0].settings.validation_share, aligning)
    models = saved | {
        fitting.split.everything.aspect: fitting.model(meter)
        for fitting, meter in zip(fittings, training.split(training_costs), strict=True)
    }

    parts, by_aspect = [], {}
    for number, meter in enumerate(predicting.split([1] * len(aspects))):
        model, label = models[aspects[number]], aspect_label(aspects[number])
        advance = partial(meter.update, f"Predicting {label}")
        scores = model.ensemble.predict(targets, ontology, hardware, advance)
        details = model.details | {"settings": asdict(model.ensemble.settings)}
        if blender:
            fitting, tuning = fittings[number], partial(meter.update, f"Tuning α for {label}")
            scores, tuned = blender.blend(
                scores, fitting.split, fitting.validation_scores(), tuning
            )
            details |= tuned
        parts.append(scores)
        by_aspect[model.aspect] = details
    summary: dict[str, Any] = {"device": hardware.description, "aspects": by_aspect}
    if blender:
        summary["diamond"] = blender.target_hits.details
    summary["seconds"] = round(monotonic() - started, 1)
    profiles = dict.fromkeys(model.profile for model in models.values())
    return Prediction(merged(parts), ", ".join(profiles), summary)


def _fittings(task: Task, architecture: Architecture, hardware: Hardware) -> list[Fitting]:
    profile = task.profile or ("paper" if hardware.is_gpu else "small")
    settings = architecture.settings(profile, task.settings)
    splits = [
        Split.of(task.files, examples, settings.validation_share)
        for examples in wanted_examples(task).values()
    ]
    for split in splits:  # Refuse the last aspect now, not after hours on the first.
        Vocabulary.of(split.ontology, split.training, settings.min_annotations)
    return [Fitting(architecture, profile, settings, s, hardware, task.workspace) for s in splits]


def _saved_models(task: Task, architecture: Architecture) -> dict[str, Model]:
    """None, unless every aspect that the task names has one."""
    aspects: Sequence[str] = in_customary_order(task.aspects or task.files.ontology.aspects)
    paths = {aspect: latest_path(task.workspace, architecture, aspect) for aspect in aspects}
    if task.aspects and not all(path.exists() for path in paths.values()):
        return {}
    return {a: Model.read(path, architecture) for a, path in paths.items() if path.exists()}


def _fitting_of(
    model: Model, task: Task, architecture: Architecture, hardware: Hardware
) -> Fitting:
    """Tuning α needs the very proteins that were held back from the model."""
    settings = model.ensemble.settings
    if examples := examples_by_aspect(task).get(model.aspect):
        split = Split.of(task.files, examples, settings.validation_share)
        fitting = Fitting(architecture, model.profile, settings, split, hardware, task.workspace)
        if fitting.key == model.key:
            return fitting
    raise InputError(
        f"The {aspect_label(model.aspect)} model in {task.workspace} learned from other data than "
        f"that of {task.files.where}, so α cannot be tuned. Name a profile to train a new one."
    )
