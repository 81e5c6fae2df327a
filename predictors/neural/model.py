"""A trained model of one aspect: several networks whose scores are averaged."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from assessment.scoring.errors import InputError
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.ontology import Ontology
from predictors.core.task import Epoch, Facts
from predictors.neural.checkpoints import Weights, read_checkpoint, write_checkpoint
from predictors.neural.hardware import Hardware
from predictors.neural.inference import as_annotations, scores_in_pieces
from predictors.neural.inputs import Reader
from predictors.neural.settings import Architecture, Settings
from predictors.neural.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Model:
    """Its file is all that prediction needs: weights, terms and settings."""

    key: str  # a fingerprint of the data and settings that it was trained with
    aspect: str
    profile: str
    epochs: list[Epoch]  # of all its runs in turn
    details: Facts
    settings: Settings
    vocabulary: Vocabulary
    members: list[Weights]

    def predict(
        self,
        records: pl.DataFrame,
        reader: Reader,
        ontology: Ontology,
        hardware: Hardware,
        advance: Callable[[float], None],
    ) -> Annotations:
        """`records` has the columns protein and sequence."""
        terms = self.vocabulary.numbers(ontology)
        if (terms == ABSENT).all():
            raise InputError(
                f"The ontology has none of the model's terms, such as {self.vocabulary.terms[0]}. "
                "Use the ontology that the model was trained with, or a later release of it."
            )
        networks = [self.settings.network(self.vocabulary) for _ in self.members]
        for network, weights in zip(networks, self.members, strict=True):
            network.load_state_dict(weights)
            network.to(hardware.device)
        pieces = scores_in_pieces(networks, reader.read(records["sequence"]), hardware, advance)
        return as_annotations(Names(records["protein"]), terms, pieces)

    def write(self, path: Path) -> None:
        facts = {name: value for name, value in vars(self).items() if name != "members"}
        facts |= {"settings": asdict(self.settings), "vocabulary": vars(self.vocabulary)}
        members = {f"member {n}": weights for n, weights in enumerate(self.members)}
        write_checkpoint(path, members, facts)

    @classmethod
    def read(cls, path: Path, architecture: Architecture) -> "Model":
        groups, facts = read_checkpoint(path)
        try:
            settings = architecture.saved_settings(facts["profile"], facts.pop("settings"))
            vocabulary = Vocabulary(**facts.pop("vocabulary"))
            members = [groups[name] for name in sorted(groups)]
            return cls(settings=settings, vocabulary=vocabulary, members=members, **facts)
        except (KeyError, TypeError):
            problem = f"{path} is not a finished {architecture.label} model."
            raise InputError(f"{problem} Name a profile to train a new one.") from None
