"""Apply networks to sequences of any length."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor, nn

from assessment.scoring.arrays import Ints
from assessment.scoring.compiled import slices
from predictors.neural.hardware import Hardware
from predictors.neural.sequences import window_batches

PROTEINS_PER_PIECE = 2048


@torch.no_grad()
def scores_in_pieces(
    networks: Sequence[nn.Module],
    sequences: Sequence[Ints],
    length: int,
    hardware: Hardware,
    advance: Callable[[float], None] = lambda fraction: None,
) -> Iterator[tuple[slice, Tensor]]:
    """Proteins × terms for each stretch of `sequences`: the mean over networks and windows."""
    for network in networks:
        network.eval()
    for piece in slices(len(sequences), PROTEINS_PER_PIECE):
        part = sequences[piece]
        counts = torch.tensor([-(-len(sequence) // length) for sequence in part])
        done, total, sums = 0, int(counts.sum()), torch.empty(0)
        for owners, residues in window_batches(part, length, hardware.residues_per_batch):
            residues = residues.to(hardware.device)
            with hardware.mixed_precision():
                scores = torch.stack([net(residues).float().sigmoid() for net in networks]).mean(0)
            if not done:
                sums = scores.new_zeros(len(part), scores.shape[1])
            sums.index_add_(0, owners.to(hardware.device), scores)
            done += len(owners)
            advance((piece.start + len(part) * done / total) / len(sequences))
        yield piece, sums / counts.to(hardware.device)[:, None]
