"""Train one aspect's model: make the runs, choose the best, and keep the result."""

import filecmp
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import polars as pl

from assessment.atomic import replacing
from assessment.formats.predictions.parsed import read_parsed, write_parsed
from assessment.scoring.errors import InputError
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.aspects import aspect_label
from predictors.core.progress import Meter
from predictors.core.task import Epoch, Facts
from predictors.core.validation import Split
from predictors.core.workspace import exclusively, fingerprint
from predictors.neural.checkpoints import FORMAT, Weights
from predictors.neural.hardware import Hardware
from predictors.neural.inputs import Reader
from predictors.neural.model import Model
from predictors.neural.settings import Architecture, Settings
from predictors.neural.training import Plan, Run


def latest_path(workspace: Path, architecture: Architecture, aspect: str) -> Path:
    """A copy of the model that was last trained or reused, which `--model` applies."""
    name = re.sub(r"\W", "_", aspect_label(aspect).lower())
    return workspace / architecture.name / f"{name}.safetensors"


@dataclass(frozen=True)
class _Candidate:
    plan: Plan
    rank: int  # among its run's epochs
    epoch: Epoch
    weights: Weights


class Fitting:
    """The training of one aspect's model, in a folder named after its data and settings."""

    def __init__(
        self,
        architecture: Architecture,
        profile: str,
        settings: Settings,
        split: Split,
        reader: Reader,
        hardware: Hardware,
        workspace: Path,
    ) -> None:
        self.architecture, self.profile, self.settings = architecture, profile, settings
        self.split, self.reader, self.hardware, self.workspace = split, reader, hardware, workspace
        self.aspect = split.everything.aspect
        self.key = fingerprint((FORMAT, architecture.name, profile, settings.identity), split.key)
        self._name = f"{architecture.label} for {aspect_label(self.aspect)}"
        self._folder = workspace / "training" / self.key
        self._model_path = self._folder / "model.safetensors"
        self._scores_path = self._folder / "validation.parquet"

    def model(self, meter: Meter) -> Model:
        """Whatever an earlier call finished, in this process or another, is not done again."""
        with exclusively(self._folder, lambda: meter.update(f"Waiting for {self._name}")):
            model = self._finished() or self._train(meter)
            latest = latest_path(self.workspace, self.architecture, self.aspect)
            if not (latest.exists() and filecmp.cmp(self._model_path, latest, shallow=False)):
                with replacing(latest) as draft:
                    shutil.copyfile(self._model_path, draft)
            for checkpoint in self._folder.glob("run-*"):
                checkpoint.unlink()
        meter.show_losses(self.aspect, model.epochs)
        meter.skip_to(1)
        return model

    def validation_scores(self) -> Annotations:
        """From members that never saw the validation proteins. `model` must have been called."""
        return read_parsed(self._scores_path, self.split.ontology, self.split.validation.proteins)

    def _finished(self) -> Model | None:
        with suppress(OSError, InputError, pl.exceptions.PolarsError):
            pl.read_parquet_metadata(self._scores_path)
            return Model.read(self._model_path, self.architecture)
        return None

    def _train(self, meter: Meter) -> Model:
        settings, split, aspect = self.settings, self.split, self.aspect
        run_count, retrainings = len(settings.lambdas), settings.members * settings.retrain
        *searching, validating, retraining = meter.split([1] * run_count + [0.01, retrainings])
        epochs: list[Epoch] = []

        def show(more: Sequence[Epoch]) -> None:
            meter.show_losses(aspect, _continued(epochs, more))

        candidates = []
        for number, weight in enumerate(settings.lambdas):
            plan = Plan(number, weight * settings.hierarchical_loss, settings.epochs)
            run = self._run(plan)
            which = f", run {number + 1} of {run_count}" if run_count > 1 else ""
            run.complete(searching[number], f"Training {self._name}{which}", show)
            epochs[:] = _continued(epochs, run.position.epochs)
            for rank, epoch in enumerate(run.best_epochs):
                candidates.append(_Candidate(plan, rank, epoch, run.kept[int(epoch["epoch"])]))
        # Separate runs differ more than one run's epochs, so each run's best goes first.
        chosen = sorted(candidates, key=lambda c: (c.rank, -c.epoch["fmax"]))[: settings.members]

        weights = [member.weights for member in chosen]
        model = Model(self.key, aspect, self.profile, epochs, {}, settings, run.vocabulary, weights)
        scores = model.predict(
            split.validation.records,
            self.reader,
            split.ontology,
            self.hardware,
            lambda fraction: validating.update(f"Validating {self._name}", fraction),
        )
        with replacing(self._scores_path) as draft:
            write_parsed(draft, scores, split.ontology)
        if settings.retrain:
            model = self._retrained(model, chosen, retraining)
        details: Facts = {
            "trained_on": self.hardware.description,
            "terms": len(model.vocabulary),
            "training_proteins": len(split.training),
            "validation_proteins": len(split.validation),
            "validation_by": "date" if split.is_by_date else "lot",
            "validation_fmax": split.fmax(scores),
            "epochs": len(epochs),
            "members": [
                {"lambda": member.plan.hierarchy_weight, "epoch": member.epoch["epoch"]}
                for member in chosen
            ],
        }
        model = replace(model, details=details)
        model.write(self._model_path)
        return model

    def _retrained(self, model: Model, chosen: Sequence[_Candidate], meter: Meter) -> Model:
        """Train each member again on every example, up to the epoch at which it did best."""
        lengths = [int(member.epoch["epoch"]) for member in chosen]
        members = []
        for number, part in enumerate(meter.split(lengths)):
            weight = chosen[number].plan.hierarchy_weight
            plan = Plan(len(self.settings.lambdas) + number, weight, lengths[number], True)
            run = self._run(plan)
            stage = f"Retraining {self._name}, member {number + 1} of {len(chosen)}"
            run.complete(part, stage, lambda epochs: None)
            members.append(run.kept[lengths[number]])
        return replace(model, vocabulary=run.vocabulary, members=members)

    def _run(self, plan: Plan) -> Run:
        path = self._folder / f"run-{fingerprint(asdict(plan))}.safetensors"
        return Run(self.settings, plan, self.split, self.reader, self.hardware, path)


def _continued(earlier: list[Epoch], more: Sequence[Epoch]) -> list[Epoch]:
    """A run's epochs are numbered on from the last run's, so that one curve shows them all."""
    run = earlier[-1]["run"] + 1 if earlier else 1
    return earlier + [e | {"epoch": len(earlier) + e["epoch"], "run": run} for e in more]
