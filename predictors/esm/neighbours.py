"""Transfer terms from the training proteins whose embeddings are nearest."""

from collections.abc import Callable

import polars as pl
import torch
from torch import Tensor
from torch.nn import functional

from assessment.scoring.compiled import slices
from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import Annotations
from predictors.alignment.diamond import Hits
from predictors.alignment.transfer import transfer_terms
from predictors.core.batches import Advance
from predictors.core.examples import Examples
from predictors.core.sources import ScoreSource
from predictors.esm.cache import Embeddings
from predictors.esm.embedding import VIEWS
from predictors.esm.head import EsmSettings
from predictors.neural.learner import Learner

_QUERIES_PER_PRODUCT = 512
_VARIANCE_FLOOR = 0.2  # keeps whitening from blowing up directions that are mere noise


def neighbour_source(learner: Learner, aspect: str, keep_alive: Callable[[], None]) -> ScoreSource:
    fitting = learner.fittings[aspect]
    settings, embeddings, split = fitting.settings, fitting.reader, fitting.split
    assert isinstance(settings, EsmSettings) and isinstance(embeddings, Embeddings)
    among_training = Neighbours(split.training, embeddings, settings)
    validation = among_training.predict(split.validation.records, lambda done: keep_alive())
    del among_training  # each takes gigabytes of a GPU
    among_all = Neighbours(split.everything, embeddings, settings)
    return ScoreSource("neighbours", validation, among_all.predict)


class Neighbours:
    """Nearness is the cosine of whitened embeddings.

    Unwhitened, a few broad directions such as composition drown those that tell families apart.
    """

    def __init__(self, examples: Examples, embeddings: Embeddings, settings: EsmSettings) -> None:
        self.examples, self.embeddings, self.settings = examples, embeddings, settings
        known = self._vectors(examples.sequences)
        spread, self._mean = torch.std_mean(known, dim=0, correction=0)
        scale = 1 / (spread + 1e-4)
        standard = (known - self._mean) * scale
        variances, axes = torch.linalg.eigh(standard.T @ standard / len(standard))
        del standard
        self._whitening = scale[:, None] * axes / (variances + _VARIANCE_FLOOR).sqrt()
        # Every aspect's are held at once, and together they would crowd a GPU.
        self._known = self._directions(known).cpu()

    def predict(self, records: pl.DataFrame, advance: Advance) -> Annotations:
        count, found = min(self.settings.neighbours, len(self.examples)), []
        known = self._known.to(self.embeddings.hardware.device)
        for piece in slices(len(records), _QUERIES_PER_PRODUCT):
            advance(piece.start / len(records))
            queries = self._directions(self._vectors(records["sequence"][piece]))
            found.append((queries @ known.T).topk(count))
        cosines, subjects = (torch.cat(column).cpu() for column in zip(*found, strict=True))
        queries = torch.arange(len(records)).repeat_interleave(count)
        table = pl.DataFrame({"query": queries.numpy(), "subject": subjects.flatten().numpy()})
        nearest = Hits(Names(records["protein"]), self.examples.proteins, table.cast(pl.Int32))
        weights = (cosines.double() / self.settings.temperature).softmax(dim=1)
        return transfer_terms(nearest, weights.flatten().numpy(), self.examples.annotations)

    def _vectors(self, sequences: pl.Series) -> Tensor:
        values = self.embeddings.read(sequences).values[:, : VIEWS.index("terminus")]
        return values.flatten(1).to(self.embeddings.hardware.device).float()

    def _directions(self, vectors: Tensor) -> Tensor:
        return functional.normalize((vectors - self._mean) @ self._whitening)
