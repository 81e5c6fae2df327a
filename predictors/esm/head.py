"""A small network that learns terms from a language model's embeddings."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from torch import nn

from assessment.scoring.errors import InputError
from predictors.esm.cache import Embeddings, embedding_key
from predictors.esm.embedding import VIEWS
from predictors.esm.pretrained import Pretrained
from predictors.esm.standardiser import SMALLEST_BATCH, Standardiser
from predictors.neural.hardware import Hardware
from predictors.neural.settings import Architecture, Settings
from predictors.neural.vocabulary import Vocabulary


@dataclass(frozen=True)
class EsmSettings(Settings):
    min_annotations: int = 10
    epochs: int = 20
    batch_size: int = 256
    learning_rate: float = 5e-3
    decay: bool = True
    dropout: float = 0.3
    hierarchical_loss: bool = False
    lambdas: tuple[float, ...] = (1.0, 1.0, 1.0)
    language_model: str = "facebook/esm2_t33_650M_UR50D"  # a name on Hugging Face, or a folder
    hidden_size: int = 1024
    neighbours: int = 20
    temperature: float = 0.1  # a neighbour whose cosine is this much lower weighs 1/e as much
    # `resolved` fills these in.
    checksum: str = ""
    embedding_size: int = 1

    def rules(self) -> dict[str, bool]:
        return super().rules() | {
            "temperature must be above 0": self.temperature > 0,
            f"batch_size must be at least {SMALLEST_BATCH}": self.batch_size >= SMALLEST_BATCH,
        }

    def resolved(self) -> Self:
        pretrained = Pretrained.find(self.language_model)
        return replace(
            self,
            language_model=pretrained.name,
            checksum=embedding_key(pretrained),
            embedding_size=pretrained.size,
        )

    def reader(self, hardware: Hardware, workspace: Path) -> Embeddings:
        pretrained = Pretrained.find(self.language_model)
        if embedding_key(pretrained) != self.checksum:
            raise InputError(
                f"{self.language_model} has changed since the saved model learned from it. "
                "Name a profile to train a new one."
            )
        return Embeddings(pretrained, hardware, workspace)

    def network(self, vocabulary: Vocabulary) -> nn.Module:
        size, output = len(VIEWS) * self.embedding_size, vocabulary.output_layer(self.hidden_size)
        return nn.Sequential(
            Standardiser(size),
            nn.Dropout(self.dropout / 2),
            nn.Linear(size, self.hidden_size),
            nn.GELU(),
            nn.Dropout(self.dropout),
            output,
        )


_SMALL = EsmSettings(
    epochs=16,
    lambdas=(1.0,),
    members=1,
    retrain=False,
    validation_share=0.05,
    language_model="facebook/esm2_t6_8M_UR50D",
)
_TINY = replace(
    _SMALL, min_annotations=1, epochs=5, batch_size=16, validation_share=0.1, hidden_size=64
)
_PROFILES = {"paper": EsmSettings(), "small": _SMALL, "tiny": _TINY}
ESM = Architecture("esm", "ESM-2", _PROFILES, is_wide=True, relative_cost=0.1)
