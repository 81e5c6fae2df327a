"""Summarise each sequence in a few vectors of fixed size."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from predictors.esm.pretrained import Pretrained
from predictors.esm.tokens import Tokens
from predictors.neural.hardware import Hardware
from predictors.neural.portions import Portions
from predictors.neural.sequences import PADDING, batches_by_length, encode

# Means over the residues at three depths; then the last layer's maximum, which keeps motifs, and
# its mean over the N-terminus, where signals for sorting lie.
VIEWS = ("early mean", "middle mean", "mean", "maximum", "terminus")
TERMINUS = 32
LONGEST = 1022  # residues that ESM-2 was trained to read at once
_RESERVED_POSITIONS = 4  # for special tokens, and for models that count from 2


class Embedder:
    def __init__(self, pretrained: Pretrained, hardware: Hardware) -> None:
        self.hardware, self.size, self.tokens = hardware, pretrained.size, Tokens.of(pretrained)
        self.residues_per_batch = 32_768 if hardware.is_gpu else 1536
        positions = getattr(pretrained.config, "max_position_embeddings", math.inf)
        self.longest = int(min(LONGEST, positions - _RESERVED_POSITIONS))
        self.depths = [math.ceil(pretrained.layers * third / 3) for third in (1, 2)]
        self.network = pretrained.load()
        # Only the matrix products. The sum that runs through the layers keeps 32 bits.
        for module in self.network.modules():
            if isinstance(module, nn.Linear):
                module.to(hardware.precision)
        self.network.to(hardware.device)
        # Inner states are put on the scale of the last, by ESM's own final step where it is there.
        plain = nn.LayerNorm(self.size, elementwise_affine=False)
        encoder = getattr(self.network, "encoder", None)
        self._normalise = getattr(encoder, "emb_layer_norm_after", plain)
        self._portions = Portions()

    @torch.no_grad()
    def __call__(
        self, sequences: Sequence[str], advance: Callable[[float], None] = lambda fraction: None
    ) -> Tensor:
        """Sequences × VIEWS × size. One that is too long is read in equal parts."""
        device, wholes = self.hardware.device, encode(sequences)
        parts = [np.array_split(whole, math.ceil(len(whole) / self.longest)) for whole in wholes]
        pieces = [piece for whole in parts for piece in whole]
        lengths = torch.tensor([len(piece) for piece in pieces])
        pooled = torch.empty(len(pieces), len(VIEWS), self.size, device=device)
        done, total = 0, int(lengths.sum())
        for numbers, residues in batches_by_length(enumerate(pieces), self.residues_per_batch):
            pooled[numbers] = self._portions.apply(self._pooled, residues.to(device))
            done += int(lengths[numbers].sum())
            advance(done / total)
        counts = [len(whole) for whole in parts]
        by_sequence = torch.split(pooled.cpu(), counts), torch.split(lengths, counts)
        return torch.stack(list(map(_joined, *by_sequence)))

    def _pooled(self, residues: Tensor) -> Tensor:
        is_real = (residues != PADDING)[..., None]
        states = self._states(residues)
        means = [_mean(state, is_real) for state in states]
        highest = states[-1].masked_fill(~is_real, -math.inf).amax(dim=1)
        terminus = _mean(states[-1][:, :TERMINUS], is_real[:, :TERMINUS])
        return torch.stack([*means, highest, terminus], dim=1)

    def _states(self, residues: Tensor) -> list[Tensor]:
        """The residues' states at each of `depths`, and after the last layer."""
        with self.hardware.mixed_precision():
            output = self.network(**self.tokens.inputs(residues), output_hidden_states=True)
        *inner, _ = output.hidden_states
        last, start = output.last_hidden_state, len(self.tokens.before)
        states = [
            self._normalise(inner[d].float()) if d < len(inner) else last for d in self.depths
        ]
        return [state[:, start : start + residues.shape[1]].float() for state in (*states, last)]


def _mean(states: Tensor, is_real: Tensor) -> Tensor:
    return (states * is_real).sum(dim=1) / is_real.sum(dim=1)


def _joined(parts: Tensor, lengths: Tensor) -> Tensor:
    means = (parts[:, :-2] * (lengths / lengths.sum())[:, None, None]).sum(dim=0)
    return torch.cat([means, parts[:, -2:-1].amax(dim=0), parts[0, -1:]])
