"""Apply networks to sequences of any length."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from assessment.scoring.arrays import Ints
from assessment.scoring.compiled import slices
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.terms.annotations import Annotations
from predictors.core.scores import PROTEINS_PER_PIECE, tidied
from predictors.core.task import LOWEST_SCORE
from predictors.neural.hardware import Hardware
from predictors.neural.inputs import Inputs
from predictors.neural.portions import Portions


@torch.no_grad()
def scores_in_pieces(
    networks: Sequence[nn.Module],
    inputs: Inputs,
    hardware: Hardware,
    advance: Callable[[float], None] = lambda fraction: None,
) -> Iterator[tuple[slice, Tensor]]:
    """Proteins × terms for each stretch of `inputs`: the mean over networks and windows."""
    for network in networks:
        network.eval()
    portions = Portions()

    def mean_scores(batch: Tensor) -> Tensor:
        return torch.stack([network(batch).float().sigmoid() for network in networks]).mean(0)

    for piece in slices(len(inputs), PROTEINS_PER_PIECE):
        batches = list(inputs.in_batches(piece, hardware))
        counts = torch.cat([owners for owners, _ in batches]).bincount()
        done, total, sums = 0, int(counts.sum()), torch.empty(0)
        # One context for all batches, so that it converts the weights once.
        with hardware.mixed_precision():
            for owners, batch in batches:
                scores = portions.apply(mean_scores, batch.to(hardware.device))
                if not done:
                    sums = scores.new_zeros(len(counts), scores.shape[1])
                sums.index_add_(0, owners.to(hardware.device), scores)
                done += len(owners)
                advance((piece.start + len(counts) * done / total) / len(inputs))
        yield piece, sums / counts.to(hardware.device)[:, None]


def as_annotations(
    proteins: Names, terms: Ints, pieces: Iterable[tuple[slice, Tensor]]
) -> Annotations:
    """The scores worth keeping. `terms` has each column's term, which may be ABSENT."""
    parts = []
    for piece, scores in pieces:
        matrix = scores.cpu().numpy()
        owners, columns = np.nonzero((matrix >= LOWEST_SCORE) & (terms != ABSENT))
        rows = (owners, terms[columns], matrix[owners, columns])
        parts.append(tidied(Annotations.from_rows(proteins.take(piece), *rows)))
    return Annotations.join(proteins, parts)
