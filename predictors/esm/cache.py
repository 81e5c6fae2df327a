"""Keep embeddings, so that each is computed once for a sequence and a model.

A model's folder holds shards that are written once and never changed. A run that is stopped loses
only the shard that it was working on.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from assessment.scoring.arrays import Ints
from assessment.scoring.compiled import slices
from assessment.scoring.errors import InputError
from predictors.core.progress import Meter
from predictors.core.workspace import exclusively, fingerprint
from predictors.esm.embedding import VIEWS, Embedder
from predictors.esm.pretrained import Pretrained
from predictors.neural.checkpoints import read_checkpoint, read_rows, write_checkpoint
from predictors.neural.hardware import Hardware

# Raise it whenever the same sequence and model would give another embedding.
FORMAT = "1"
RESIDUES_PER_SHARD = 500_000  # about a minute's work


@dataclass(frozen=True, eq=False)
class Vectors:
    """Embeddings as a network's inputs."""

    values: Tensor  # proteins × VIEWS × size, in float16

    def __len__(self) -> int:
        return len(self.values)

    def shuffled(
        self, batch_size: int, random: np.random.Generator
    ) -> Iterator[tuple[Ints, Tensor]]:
        order = random.permutation(len(self))
        batches = (order[piece] for piece in slices(len(self), batch_size))
        return (
            (batch, self.values[torch.from_numpy(batch)].flatten(1).float()) for batch in batches
        )

    def in_batches(self, piece: slice, hardware: Hardware) -> Iterable[tuple[Tensor, Tensor]]:
        batch = self.values[piece].flatten(1).float()
        return [(torch.arange(len(batch)), batch)]


def embedding_key(pretrained: Pretrained) -> str:
    return fingerprint(FORMAT, pretrained.key)


class Embeddings:
    def __init__(self, pretrained: Pretrained, hardware: Hardware, workspace: Path) -> None:
        self.pretrained, self.hardware = pretrained, hardware
        self.folder = workspace / "embeddings" / embedding_key(pretrained)
        self._known: dict[str, tuple[Path, int]] = {}  # by digest: its shard, and its row there

    def cost(self, proteins: int) -> float:
        return proteins * self.pretrained.layers * self.pretrained.size**2 / 20_000

    def read(self, sequences: Iterable[str]) -> Vectors:
        """Call `prepare` with these sequences first. Only their rows are loaded."""
        wanted = defaultdict(list)
        for position, sequence in enumerate(sequences):
            shard, row = self._known[_digest(sequence)]
            wanted[shard].append((position, row))
        shape = (sum(map(len, wanted.values())), len(VIEWS), self.pretrained.size)
        values = torch.empty(shape, dtype=torch.float16)
        for shard, places in wanted.items():
            positions, rows = torch.tensor(places).T
            values[positions] = read_rows(shard, "shard", "vectors", rows)
        return Vectors(values)

    def prepare(self, sequences: Iterable[str], meter: Meter) -> None:
        stage = f"Embedding with {Path(self.pretrained.name).name}"
        wanted = set(sequences)
        with exclusively(self.folder, lambda: meter.update(stage)):
            self._read_shards()
            if shards := _in_shards(s for s in wanted if _digest(s) not in self._known):
                sizes = [sum(map(len, shard)) for shard in shards]
                earlier, *meters = meter.split([sum(map(len, wanted)) - sum(sizes), *sizes])
                earlier.skip_to(1)
                embed = Embedder(self.pretrained, self.hardware)
                for shard, part in zip(shards, meters, strict=True):
                    self._keep(shard, embed(shard, partial(part.update, stage)).half())
        meter.skip_to(1)

    def _keep(self, sequences: Sequence[str], vectors: Tensor) -> None:
        if not vectors.isfinite().all():
            raise InputError(
                f"{self.pretrained.name} gave embeddings that are not numbers. Its weights may be "
                "damaged, so get the model again."
            )
        digests = [_digest(sequence) for sequence in sequences]
        path = self.folder / f"{fingerprint(digests)}.safetensors"
        write_checkpoint(path, {"shard": {"vectors": vectors}}, {"digests": digests})
        self._note(path, digests)

    def _read_shards(self) -> None:
        for path in sorted(self.folder.glob("*.safetensors")):
            with suppress(InputError):  # what a damaged shard held is computed again
                self._note(path, read_checkpoint(path)[1]["digests"])

    def _note(self, shard: Path, digests: Sequence[str]) -> None:
        self._known |= {digest: (shard, row) for row, digest in enumerate(digests)}


def _in_shards(sequences: Iterable[str]) -> list[list[str]]:
    """Longest first, so that batches need little padding and a lack of memory shows at once."""
    ordered = sorted(sequences, key=lambda sequence: (-len(sequence), sequence))
    numbers = np.cumsum([len(sequence) for sequence in ordered]) // RESIDUES_PER_SHARD
    groups = groupby(zip(numbers, ordered, strict=True), key=lambda pair: pair[0])
    return [[sequence for _, sequence in group] for _, group in groups]


def _digest(sequence: str) -> str:
    return hashlib.sha256(sequence.encode()).hexdigest()[:32]
