"""What a baseline is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias, TypedDict

import polars as pl

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.scoring.errors import InputError
from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import Annotations

LOWEST_SCORE = 0.001

# An allow-list, so that no baseline can reach the truth or the knowledge groups.
T0_ROLES = (
    *("ontology", "targets", "target_list", "id_map", "taxa"),
    *("train_sequences", "train_terms", "electronic", "network", "aliases"),
)

Epoch: TypeAlias = dict[str, float]  # its number as `epoch`, and losses `training` and `validation`
Facts: TypeAlias = dict[str, object]  # JSON values, which are only stored and shown


@dataclass(frozen=True)
class Progress:
    stage: str
    done: float = 0  # of the whole task, from 0 to 1
    seconds_left: float | None = None
    losses: dict[str, list[Epoch]] = field(default_factory=dict)  # by aspect


@dataclass
class Task:
    """`workspace` holds searches and checkpoints. Baselines share it, and resume from it.

    `report` is called every few seconds during long work, and may raise to cancel it.

    A model in the workspace is reused only for the same data and settings, unless
    `is_saved_model` says to apply the one that was trained there last, whatever it learned from.
    """

    files: ChallengeFiles
    workspace: Path
    aspects: tuple[str, ...] = ()  # empty means all that have training data
    profile: str | None = None  # None means the one that suits the hardware
    settings: dict[str, object] = field(default_factory=dict)  # changes to the profile
    report: Callable[[Progress], None] = lambda progress: None
    is_saved_model: bool = False

    def __post_init__(self) -> None:
        paths = {role: path for role, path in self.files.paths.items() if role in T0_ROLES}
        self.files = replace(self.files, paths=paths, reports=[])

    def refuse_settings(self) -> None:
        """For a baseline that has none."""
        if self.settings:
            raise InputError("This baseline has no settings. Leave out --set.")


def require_installed(advice: str) -> None:
    """Stop with what a baseline's `missing()` said, if it said anything."""
    if advice:
        raise InputError(advice)


class Details(TypedDict, total=False):
    """How a prediction was made. A site stores it with the submission."""

    device: str
    aspects: dict[str, Facts]  # settings, sizes and tuned values
    diamond: Facts  # version, flags and hits
    seconds: float  # known after the last batch


@dataclass(frozen=True)
class Prediction:
    """`scores` are whole, or else a function that computes them for one batch of targets at a time.

    That work reports progress and reads the task's workspace, which must still be there.
    """

    scores: Annotations | Callable[[], Iterator[Annotations]]
    variant: str = ""  # shown beside the name on leaderboards, such as the profile that ran
    details: Details = field(default_factory=Details)

    def batches(self) -> Iterator[Annotations]:
        return self.scores() if callable(self.scores) else iter([self.scores])

    @cached_property
    def annotations(self) -> Annotations:
        """Every score, in memory at once."""
        batches = list(self.batches())
        return Annotations.join(Names(pl.concat(one.proteins.series for one in batches)), batches)
