"""One architecture's models for a task: saved ones, or else trained for it."""

from dataclasses import asdict
from functools import partial

import polars as pl

from assessment.scoring.errors import InputError
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.aspects import aspect_label, in_customary_order
from predictors.core.batches import Advance
from predictors.core.examples import examples_by_aspect, wanted_examples
from predictors.core.progress import Meter
from predictors.core.sources import ScoreSource
from predictors.core.task import Facts, Task
from predictors.core.validation import Split
from predictors.neural.fitting import Fitting, latest_path
from predictors.neural.inputs import Reader
from predictors.neural.model import Model
from predictors.neural.settings import Architecture, Settings
from predictors.neural.vocabulary import Vocabulary


class Learner:
    """Making one checks the settings and the data. `learn` then does the work.

    If its scores will be combined with others, it must also score the validation proteins.
    """

    def __init__(self, task: Task, architecture: Architecture, is_combined: bool) -> None:
        self.task, self.architecture = task, architecture
        self.hardware = architecture.hardware()
        self.models = self._saved_models() if task.is_saved_model else {}
        self._readers: dict[Settings, Reader] = {}
        for model in self.models.values():
            self.reader(model.settings)
        if self.models:
            fittings = [self._fitting_of(model) for model in self.models.values() if is_combined]
        else:
            fittings = self._new_fittings()
        self.fittings = {fitting.aspect: fitting for fitting in fittings}
        self.aspects = list(self.models or self.fittings)

    @property
    def variant(self) -> str:
        return ", ".join(dict.fromkeys(model.profile for model in self.models.values()))

    def reader(self, settings: Settings) -> Reader:
        if settings not in self._readers:
            self._readers[settings] = settings.reader(self.hardware, self.task.workspace)
        return self._readers[settings]

    def costs(self) -> list[float]:
        """Of each step of `learn`: roughly, in passes of one protein through a small network."""
        reading = [reader.cost(len(self._sequences())) for reader in self._readers.values()]
        per_pass = 3 * self.architecture.relative_cost
        fittings = self.fittings.values()
        return reading + [per_pass * len(f.split.training) * f.settings.passes for f in fittings]

    def learn(self, meter: Meter) -> None:
        meters = iter(meter.split(self.costs()))
        for reader in self._readers.values():
            reader.prepare(self._sequences(), next(meters))
        for aspect, fitting in self.fittings.items():
            self.models[aspect] = fitting.model(next(meters))

    def predict(self, aspect: str, records: pl.DataFrame, advance: Advance) -> Annotations:
        model, ontology = self.models[aspect], self.task.files.ontology
        return model.predict(records, self.reader(model.settings), ontology, self.hardware, advance)

    def source(self, aspect: str, name: str) -> ScoreSource:
        fitting = self.fittings[aspect]
        validation = fitting.validation_scores().for_proteins(fitting.split.validation.proteins)
        return ScoreSource(name, validation, partial(self.predict, aspect))

    def details(self, aspect: str) -> Facts:
        model = self.models[aspect]
        return model.details | {"settings": asdict(model.settings)}

    def _sequences(self) -> pl.Series:
        examples = (fitting.split.everything.sequences for fitting in self.fittings.values())
        return pl.concat([self.task.files.target_sequences["sequence"], *examples]).unique()

    def _new_fittings(self) -> list[Fitting]:
        task = self.task
        profile = task.profile or ("paper" if self.hardware.is_gpu else "small")
        settings = self.architecture.settings(profile, task.settings)
        splits = [
            Split.of(task.files, examples, settings.validation_share)
            for examples in wanted_examples(task).values()
        ]
        for split in splits:  # Refuse the last aspect now, not after hours on the first.
            Vocabulary.of(split.ontology, split.training, settings.min_annotations)
        settings = settings.resolved()
        return [self._fitting(profile, settings, split) for split in splits]

    def _fitting(self, profile: str, settings: Settings, split: Split) -> Fitting:
        reader, workspace = self.reader(settings), self.task.workspace
        return Fitting(
            self.architecture, profile, settings, split, reader, self.hardware, workspace
        )

    def _saved_models(self) -> dict[str, Model]:
        """Empty, unless every aspect that the task names has one."""
        task, architecture = self.task, self.architecture
        aspects = in_customary_order(task.aspects or task.files.ontology.aspects)
        paths = {aspect: latest_path(task.workspace, architecture, aspect) for aspect in aspects}
        if task.aspects and not all(path.exists() for path in paths.values()):
            return {}
        return {a: Model.read(path, architecture) for a, path in paths.items() if path.exists()}

    def _fitting_of(self, model: Model) -> Fitting:
        """To combine a saved model with other scores, find the proteins that it never saw."""
        task, settings = self.task, model.settings
        if examples := examples_by_aspect(task).get(model.aspect):
            split = Split.of(task.files, examples, settings.validation_share)
            if (fitting := self._fitting(model.profile, settings, split)).key == model.key:
                return fitting
        raise InputError(
            f"The {self.architecture.label} model for {aspect_label(model.aspect)} in "
            f"{task.workspace} learned from other data than that of {task.files.where}, so it "
            "cannot be combined with other scores. Name a profile to train a new one."
        )
