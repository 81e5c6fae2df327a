"""TALE (Cao and Shen, Bioinformatics 2021).

Shapes: b sequences of n residues, c terms, h the hidden size, f filters of t taps.
"""

import math
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from predictors.neural.sequences import ALPHABET_SIZE, PADDING
from predictors.neural.settings import Architecture, Settings
from predictors.neural.vocabulary import Vocabulary


@dataclass(frozen=True)
class TaleSettings(Settings):
    BEFORE_THEY_EXISTED = {"scaled_embedding": False, "inner_dropout": 0.0, "pooling": "maximum"}

    hidden_size: int = 64
    scaled_embedding: bool = True  # by √h
    inner_dropout: float = 0.1  # of attention's weights, and of the feed-forward ReLU's output
    layers: int = 6
    heads: int = 2
    feed_forward_size: int = 64
    label_embedding: bool = True
    pooling: Literal["mean", "maximum"] = "mean"  # of the residues, without the label embedding
    embedded_terms: int = 1_000_000  # only so many of the most frequent terms are columns of M
    filters: int = 10
    filter_width: int = 10
    dense_size: int = 1024

    def network(self, vocabulary: Vocabulary) -> "Tale":
        return Tale(self, vocabulary)

    def rules(self) -> dict[str, bool]:
        return super().rules() | {
            "hidden_size must be a multiple of twice the heads": (
                self.hidden_size % (2 * self.heads) == 0
            ),
            "inner_dropout must be below 1": self.inner_dropout < 1,
        }


class Tale(nn.Module):
    positions: Tensor

    def __init__(self, settings: TaleSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        hidden = settings.hidden_size
        self.scale = hidden**0.5 if settings.scaled_embedding else 1
        self.pooling = settings.pooling
        self.embedding = nn.Embedding(ALPHABET_SIZE, hidden)
        self.embedding.weight.data /= self.scale
        self.register_buffer("positions", _sinusoids(settings.length, hidden), persistent=False)
        self.dropout = nn.Dropout(settings.dropout)
        self.layers = nn.ModuleList(EncoderLayer(settings) for _ in range(settings.layers))
        self.norm = nn.LayerNorm(hidden)
        self.labels = LabelAttention(settings, vocabulary) if settings.label_embedding else None
        self.dense = nn.Linear(hidden, settings.dense_size)
        self.output = vocabulary.output_layer(settings.dense_size)

    def forward(self, residues: Tensor) -> Tensor:
        is_real = residues != PADDING  # b × n
        encoded = self.scale * self.embedding(residues) + self.positions[: residues.shape[1]]
        encoded = self.dropout(encoded)
        for layer in self.layers:
            encoded = layer(encoded, is_real)
        encoded = self.norm(encoded)  # P: b × n × h
        logits: Tensor = self.output(self.dense(self._pooled(encoded, is_real)).relu())
        return logits

    def _pooled(self, encoded: Tensor, is_real: Tensor) -> Tensor:
        """b × h."""
        if self.labels:
            weights: Tensor = self.labels(encoded, is_real)
        elif self.pooling == "mean":
            weights = is_real / is_real.sum(dim=1, keepdim=True)
        else:
            return encoded.masked_fill(~is_real[..., None], -math.inf).amax(dim=1)
        return (weights[..., None] * encoded).sum(dim=1)  # Pᵀ·a


class EncoderLayer(nn.Module):
    def __init__(self, settings: TaleSettings) -> None:
        super().__init__()
        hidden, self.heads = settings.hidden_size, settings.heads
        self.project = nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, 3 * hidden))
        self.attention_dropout = settings.inner_dropout
        self.merge = nn.Linear(hidden, hidden)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(hidden),
            nn.Linear(hidden, settings.feed_forward_size),
            nn.Sequential(nn.ReLU(), nn.Dropout(settings.inner_dropout)),
            nn.Linear(settings.feed_forward_size, hidden),
        )
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, encoded: Tensor, is_real: Tensor) -> Tensor:
        projected = self.project(encoded).unflatten(-1, (3, self.heads, -1))
        query, key, value = (part.transpose(1, 2) for part in projected.unbind(2))
        attended = functional.scaled_dot_product_attention(
            query, key, value, is_real[:, None, None], self.attention_dropout * self.training
        )  # b × heads × n × h/heads
        encoded = encoded.add(self.dropout(self.merge(attended.transpose(1, 2).flatten(2))))
        return encoded.add(self.dropout(self.feed_forward(encoded)))


class LabelAttention(nn.Module):
    """Weigh residues by a convolution over M = softmax(P·Qᵀ), without building M.

    At each residue the convolution multiplies M's row by a c × (f·t) matrix of weights. That is
    attention with P as queries, Q as keys and those weights as values. Adding up the t products,
    each shifted by its tap, completes the convolution.
    """

    lineages: Tensor
    lineage_starts: Tensor

    def __init__(self, settings: TaleSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        lineages = vocabulary.lineages()[: settings.embedded_terms]
        starts = list(accumulate(map(len, lineages[:-1]), initial=0))
        self.register_buffer("lineages", torch.tensor(list(chain(*lineages))), persistent=False)
        self.register_buffer("lineage_starts", torch.tensor(starts), persistent=False)
        self.vectors = nn.EmbeddingBag(len(lineages), settings.hidden_size, mode="sum")
        self.convolution = nn.Conv1d(len(lineages), settings.filters, settings.filter_width)
        nn.init.normal_(self.vectors.weight, std=settings.hidden_size**-0.5)
        # A row of M sums to 1, so the usual start, which shrinks with c, would give no signal.
        nn.init.normal_(self.convolution.weight, std=settings.filter_width**-0.5)

    def forward(self, encoded: Tensor, is_real: Tensor) -> Tensor:
        terms = self.vectors(self.lineages, self.lineage_starts)  # Q: c × h
        strongest = self.convolve(encoded, terms, is_real).relu().amax(dim=-1)  # b × n
        return strongest.masked_fill(~is_real, -math.inf).softmax(dim=-1)  # a

    def convolve(self, encoded: Tensor, terms: Tensor, is_real: Tensor) -> Tensor:
        (taps,) = self.convolution.kernel_size
        weights = self.convolution.weight.permute(1, 2, 0).flatten(1).contiguous()  # c × (t·f)
        products = _attend(encoded, terms, weights) * is_real[..., None]  # b × n × (t·f)
        products = functional.pad(products, (0, 0, (taps - 1) // 2, taps // 2))
        by_tap = products.chunk(taps, dim=-1)
        shifted = (product[:, tap : tap + encoded.shape[1]] for tap, product in enumerate(by_tap))
        assert self.convolution.bias is not None
        return sum(shifted, start=self.convolution.bias)  # b × n × f


def _attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """softmax(queries·keysᵀ)·values, in the layout that PyTorch's fused kernels insist on."""
    size = math.ceil(max(keys.shape[-1], values.shape[-1]) / 8) * 8
    query, key, value = (
        functional.pad(x, (0, size - x.shape[-1])) for x in (queries, keys, values)
    )
    # The backward pass shares groups out among threads, but keeps c × size sums for each group.
    groups = math.gcd(len(queries), 8 if queries.is_cuda else torch.get_num_threads())
    attended = functional.scaled_dot_product_attention(
        query.reshape(groups, 1, -1, size),
        key.expand(groups, 1, -1, -1),
        value.expand(groups, 1, -1, -1),
        scale=1,
    )
    return attended.reshape(query.shape)[..., : values.shape[-1]]


def _sinusoids(length: int, size: int) -> Tensor:
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, size, 2) / size)
    return torch.cat([angles.sin(), angles.cos()], dim=1)


# Dropping attention's weights makes a CPU build all n × n of them.
_ONE_RUN = TaleSettings(decay=True, dropout=0.0, inner_dropout=0.0, lambdas=(1.0,), retrain=False)
_SMALL = replace(
    _ONE_RUN,
    min_annotations=50,
    length=256,
    epochs=8,
    learning_rate=3e-3,
    validation_share=0.05,
    layers=2,
    embedded_terms=128,
)
_TINY = replace(
    _ONE_RUN,
    length=200,
    epochs=5,
    batch_size=16,
    learning_rate=5e-3,
    hidden_size=32,
    layers=1,
    heads=1,
    filters=4,
    filter_width=8,
    dense_size=128,
)
TALE = Architecture("tale", "TALE", {"paper": TaleSettings(), "small": _SMALL, "tiny": _TINY})
