"""The settings that every network has. An architecture adds its own in a subclass."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from torch import nn

from assessment.scoring.errors import InputError
from assessment.scoring.settings import CheckedSettings, Seed
from predictors.neural.hardware import Hardware
from predictors.neural.inputs import Reader, ResidueReader
from predictors.neural.vocabulary import Vocabulary


@dataclass(frozen=True)
class Settings(CheckedSettings):
    """The defaults are those of TALE's authors."""

    OWNER = "baseline"
    # The values that saved models were trained with, if their files lack these settings.
    BEFORE_THEY_EXISTED: ClassVar[Mapping[str, object]] = {}

    min_annotations: int = 1  # training proteins that a term needs in order to be predicted
    length: int = 1000  # longer sequences are cropped in training, and read in windows after it
    epochs: int = 100
    patience: int = 10  # epochs without a better validation Fmax that end a run
    batch_size: int = 32
    learning_rate: float = 1e-3
    decay: bool = False  # warm the learning rate up, then lower it to 0 by the last epoch
    dropout: float = 0.1
    hierarchical_loss: bool = True
    lambdas: tuple[float, ...] = (0.5, 1.0, 10.0)  # that loss's weight, with one run for each
    members: int = 3  # the networks whose scores are averaged
    retrain: bool = True  # train the members again, on the validation proteins too
    validation_share: float = 0.1
    seed: Seed = 0

    @property
    def passes(self) -> int:
        """The most epochs that all runs together may take."""
        return self.epochs * (len(self.lambdas) + self.members * self.retrain)

    @property
    def identity(self) -> dict[str, object]:
        """What names a model's folder. A new setting must not rename the models saved before it."""
        implied = self.BEFORE_THEY_EXISTED.items()
        return {name: value for name, value in asdict(self).items() if (name, value) not in implied}

    def network(self, vocabulary: Vocabulary) -> nn.Module:
        """It maps a batch of the reader's inputs to logits (batch × terms)."""
        raise NotImplementedError

    def reader(self, hardware: Hardware, workspace: Path) -> Reader:
        return ResidueReader(self.length)

    def resolved(self) -> Self:
        """A copy with the derived settings filled in, such as a named model's checksum."""
        return self

    def rules(self) -> dict[str, bool]:
        return {
            "learning_rate must be above 0": self.learning_rate > 0,
            "dropout must be below 1": self.dropout < 1,
            "validation_share must lie between 0 and 1": 0 < self.validation_share < 1,
        }

    def _normalised(self, name: str, value: Any) -> Any:
        """`1` must give the same fingerprint as `1.0` and, where a list is due, as `[1.0]`."""
        if isinstance(current := getattr(self, name), tuple):
            items = value if isinstance(value, list | tuple) and value else [value]
            return tuple(_like(current[0], item) for item in items)
        return _like(current, value)


@dataclass(frozen=True)
class Architecture:
    name: str  # names its files in a workspace
    label: str
    profiles: Mapping[str, Settings]
    is_wide: bool = False  # its matrices are large enough to gain from bfloat16 on a CPU
    relative_cost: float = 1  # of a pass through the network, for estimating the time left

    def hardware(self) -> Hardware:
        return Hardware.best().for_wide_products() if self.is_wide else Hardware.best()

    def settings(self, profile: str, changes: Mapping[str, object]) -> Settings:
        if profile not in self.profiles:
            raise InputError(f"There is no profile {profile!r}. Use {', '.join(self.profiles)}.")
        return self.profiles[profile].changed(changes)

    def saved_settings(self, profile: str, saved: Mapping[str, object]) -> Settings:
        usual = self.settings(profile, {})
        return usual.changed({**usual.BEFORE_THEY_EXISTED, **saved})


def _like(current: object, value: object) -> object:
    return float(value) if type(current) is float and type(value) is int else value
