"""One run of training, which can be stopped at any moment and resumed."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from time import monotonic

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from assessment.scoring.errors import InputError
from predictors.core.examples import Examples
from predictors.core.progress import Meter
from predictors.core.task import Epoch
from predictors.core.validation import Split
from predictors.neural.checkpoints import Weights, read_checkpoint, snapshot, write_checkpoint
from predictors.neural.dataset import Dataset
from predictors.neural.hardware import Hardware
from predictors.neural.inference import as_annotations, scores_in_pieces
from predictors.neural.inputs import Reader
from predictors.neural.portions import Portions
from predictors.neural.settings import Settings
from predictors.neural.vocabulary import Vocabulary

SECONDS_BETWEEN_CHECKPOINTS = 60.0
_WARM_UP_SHARE = 0.03
_VALIDATING_SHARE = 0.05  # of an epoch's time


class Loss(nn.Module):
    """Binary cross-entropy + λ · the mean over edges of max(0, child − parent)."""

    edges: Tensor

    def __init__(self, vocabulary: Vocabulary, hierarchy_weight: float) -> None:
        super().__init__()
        self.register_buffer("edges", torch.tensor(vocabulary.edges()).T.contiguous())
        self.hierarchy_weight = hierarchy_weight

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        logits = logits.float()
        loss = functional.binary_cross_entropy_with_logits(logits, labels.to(logits))
        if not self.hierarchy_weight:
            return loss
        scores = logits.sigmoid()
        children, parents = (scores.index_select(1, ends) for ends in self.edges)
        return loss + self.hierarchy_weight * (children - parents).relu().mean()


@dataclass(frozen=True)
class Plan:
    """What sets a run apart from the others of its model."""

    number: int
    hierarchy_weight: float
    epochs: int
    is_retraining: bool = False  # on every example, so without validation


@dataclass
class _Position:
    """How far a run has got."""

    epochs: list[Epoch] = field(default_factory=list)  # those finished
    batches: int = 0  # finished in the current epoch
    summed_loss: float = 0  # over those batches


class Run:
    """Keeps the weights of its best epochs or, when retraining, of its last.

    Each batch's randomness follows from its number, so stopping and resuming changes no result.
    """

    def __init__(
        self,
        settings: Settings,
        plan: Plan,
        split: Split,
        reader: Reader,
        hardware: Hardware,
        path: Path,
    ) -> None:
        self.settings, self.plan, self.split = settings, plan, split
        self.reader, self.hardware, self.path = reader, hardware, path
        examples = split.everything if plan.is_retraining else split.training
        self.vocabulary = Vocabulary.of(split.ontology, examples, settings.min_annotations)
        self.training = self._dataset(examples)
        self.validation = self._dataset(split.validation)
        self.batch_count = math.ceil(len(examples) / settings.batch_size)

        torch.manual_seed(int(self._random().integers(2**62)))
        self.network = settings.network(self.vocabulary).to(hardware.device)
        self.loss = Loss(self.vocabulary, plan.hierarchy_weight).to(hardware.device)
        self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)
        self.scaler = hardware.gradient_scaler()
        self.position = _Position()
        self.kept: dict[int, Weights] = {}  # by epoch
        self._portions = Portions()
        self._saved_at = -math.inf

    @property
    def best_epochs(self) -> list[Epoch]:
        """Best first; of equals, the one with the lower validation loss."""
        epochs = self.position.epochs
        if self.plan.is_retraining:
            return epochs[-1:]
        ranked = sorted(epochs, key=lambda epoch: (-epoch["fmax"], epoch["validation"]))
        # Each run's best is chosen before any run's second best.
        return ranked[: math.ceil(self.settings.members / len(self.settings.lambdas))]

    @property
    def is_finished(self) -> bool:
        done = len(self.position.epochs)
        waited = done - self.best_epochs[0]["epoch"] if done else 0
        return done >= self.plan.epochs or waited >= self.settings.patience

    def complete(self, meter: Meter, stage: str, show: Callable[[Sequence[Epoch]], None]) -> None:
        """`show` is given the epochs so far whenever there are more."""
        self._resume()
        show(self.position.epochs)
        meters = meter.split([1] * self.plan.epochs)
        while not self.is_finished:
            number = len(self.position.epochs) + 1
            name = f"{stage}, epoch {number} of {self.plan.epochs}"
            training, validating = meters[number - 1].split([1, _VALIDATING_SHARE])
            epoch: Epoch = {"epoch": number, "training": self._train(number, training, name)}
            if not self.plan.is_retraining:
                epoch |= self._validate(validating, name)
            self.position = _Position([*self.position.epochs, epoch])
            self.kept[number] = snapshot(self.network)
            self.kept = {int(e["epoch"]): self.kept[int(e["epoch"])] for e in self.best_epochs}
            self._save_if_due()
            show(self.position.epochs)
            validating.update(name, 1)
        meter.skip_to(1)

    def step(self, batch: Tensor, labels: Tensor) -> float:
        batch, labels = batch.to(self.hardware.device), labels.to(self.hardware.device)
        loss = self._portions.run(partial(self._sum_gradients, batch, labels), len(batch))
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return float(loss.item())

    def _sum_gradients(self, batch: Tensor, labels: Tensor, portions: list[slice]) -> Tensor:
        """Gives the loss, which is a mean over the whole batch however that is cut."""
        self.optimizer.zero_grad()
        losses = []
        for portion in portions:
            with self.hardware.mixed_precision():
                logits = self.network(batch[portion])
            loss = self.loss(logits, labels[portion]) * (len(logits) / len(batch))
            torch.autograd.backward(self.scaler.scale(loss))
            losses.append(loss.detach())
        return torch.stack(losses).sum()

    def _train(self, epoch: int, meter: Meter, stage: str) -> float:
        position, count, random = self.position, self.batch_count, self._random(epoch)
        batches = self.training.inputs.shuffled(self.settings.batch_size, random)
        dropout_seed = int(random.integers(2**62))
        meter.skip_to(position.batches / count)
        self.network.train()
        for members, batch in islice(batches, position.batches, None):
            meter.update(stage, position.batches / count)
            torch.manual_seed(dropout_seed + position.batches)
            self._set_learning_rate((epoch - 1) * count + position.batches)
            loss = self.step(batch, self.training.labels(members))
            if not math.isfinite(loss):
                raise InputError("Training diverged: the loss is not finite. Lower learning_rate.")
            position.summed_loss += loss
            position.batches += 1
            self._save_if_due()
        return position.summed_loss / count

    def _validate(self, meter: Meter, stage: str) -> Epoch:
        pieces = list(
            scores_in_pieces(
                [self.network],
                self.validation.inputs,
                self.hardware,
                lambda fraction: meter.update(stage, 0.9 * fraction),
            )
        )
        proteins, summed_loss = self.split.validation.proteins, 0.0
        for piece, scores in pieces:
            labels = self.validation.labels(piece).to(scores.device)
            summed_loss += len(scores) * self.loss(scores.logit(1e-7), labels).item()
        predicted = as_annotations(proteins, self.vocabulary.numbers(self.split.ontology), pieces)
        return {"validation": summed_loss / len(proteins), "fmax": self.split.fmax(predicted)}

    def _set_learning_rate(self, step: int) -> None:
        done = (step + 0.5) / (self.settings.epochs * self.batch_count)
        factor = min(done / _WARM_UP_SHARE, 1 - done) if self.settings.decay else 1
        self.optimizer.param_groups[0]["lr"] = factor * self.settings.learning_rate

    def _dataset(self, examples: Examples) -> Dataset:
        return Dataset(examples, self.reader, self.vocabulary, self.split.ontology)

    def _random(self, epoch: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, self.plan.number, epoch])

    def _save_if_due(self) -> None:
        """Not after every epoch, which on a GPU may take little longer than saving does."""
        if monotonic() - self._saved_at < SECONDS_BETWEEN_CHECKPOINTS and not self.is_finished:
            return
        groups = {"network": self.network.state_dict()}
        groups |= {f"epoch {epoch}": weights for epoch, weights in self.kept.items()}
        groups |= {f"adam {n}": state for n, state in self.optimizer.state_dict()["state"].items()}
        facts = {
            "position": asdict(self.position),
            "scaler": self.scaler.state_dict(),
            "settings": asdict(self.settings),
            "terms": self.vocabulary.terms,
        }
        write_checkpoint(self.path, groups, facts)
        self._saved_at = monotonic()

    def _resume(self) -> None:
        # Without a readable checkpoint, the run starts afresh.
        with suppress(FileNotFoundError, InputError):
            groups, facts = read_checkpoint(self.path)
            self.network.load_state_dict(groups["network"])
            self.kept = _numbered(groups, "epoch ")
            state = self.optimizer.state_dict() | {"state": _numbered(groups, "adam ")}
            self.optimizer.load_state_dict(state)
            if facts["scaler"]:
                self.scaler.load_state_dict(facts["scaler"])
            self.position = _Position(**facts["position"])


def _numbered(groups: dict[str, Weights], prefix: str) -> dict[int, Weights]:
    return {int(g.removeprefix(prefix)): w for g, w in groups.items() if g.startswith(prefix)}
