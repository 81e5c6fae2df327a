"""The settings that every network has. An architecture adds its own in a subclass."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from torch import nn

from assessment.scoring.errors import InputError
from predictors.neural.hardware import Hardware
from predictors.neural.inputs import Reader, ResidueReader
from predictors.neural.vocabulary import Vocabulary


@dataclass(frozen=True)
class Settings:
    """The defaults are those of TALE's authors."""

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
    seed: int = 0

    @property
    def passes(self) -> int:
        """The most epochs that all runs together may take."""
        return self.epochs * (len(self.lambdas) + self.members * self.retrain)

    def network(self, vocabulary: Vocabulary) -> nn.Module:
        """It maps a batch of the reader's inputs to logits (batch × terms)."""
        raise NotImplementedError

    def reader(self, hardware: Hardware, workspace: Path) -> Reader:
        return ResidueReader(self.length)

    def resolved(self) -> Self:
        """With what they imply filled in, such as the checksum of a file that they name."""
        return self

    def rules(self) -> dict[str, bool]:
        return {
            "learning_rate must be above 0": self.learning_rate > 0,
            "dropout must be below 1": self.dropout < 1,
            "validation_share must lie between 0 and 1": 0 < self.validation_share < 1,
        }

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some settings replaced, as read from JSON or a command line."""
        current = asdict(self)
        if unknown := sorted(changes.keys() - current.keys()):
            raise InputError(f"There is no setting {unknown[0]!r}. Use {', '.join(current)}.")
        changed = replace(
            self, **{name: _like(current[name], name, value) for name, value in changes.items()}
        )
        for rule, holds in changed.rules().items():
            if not holds:
                raise InputError(f"In the settings, {rule}.")
        return changed


@dataclass(frozen=True)
class Architecture:
    name: str  # names its files in a workspace
    label: str
    profiles: Mapping[str, Settings]
    is_wide: bool = False  # its matrices are large enough to gain from bfloat16 on a CPU
    relative_cost: float = 1  # of a pass, for the time left

    def hardware(self) -> Hardware:
        return Hardware.best().for_wide_products() if self.is_wide else Hardware.best()

    def settings(self, profile: str, changes: Mapping[str, Any]) -> Settings:
        if profile not in self.profiles:
            raise InputError(f"There is no profile {profile!r}. Use {', '.join(self.profiles)}.")
        return self.profiles[profile].changed(changes)


def _like(current: object, name: str, value: Any) -> Any:
    """`value` in the type of `current`, so that equal settings have equal fingerprints."""
    if isinstance(current, tuple):
        items = value if isinstance(value, list | tuple) and value else [value]
        return tuple(_like(current[0], name, item) for item in items)
    if isinstance(current, bool):
        expected, is_valid = "true or false", type(value) is bool
    elif isinstance(current, str):
        expected, is_valid = "a name", type(value) is str
    elif isinstance(current, int):
        lowest = 0 if name == "seed" else 1
        expected = f"a whole number from {lowest} up"
        is_valid = type(value) is int and value >= lowest
    else:
        expected = "a number from 0 up"
        is_valid = type(value) in (int, float) and 0 <= value < math.inf
    if not is_valid:
        raise InputError(f"The setting {name} takes {expected}, not {value!r}.")
    return float(value) if isinstance(current, float) else value
