"""Time the embedding of sequences against a plain batched `transformers` loop.

python -m benchmarks.embedding FOLDER [--language-model NAME]
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import click
import torch
from torch import Tensor
from transformers import AutoTokenizer, EsmModel

from assessment.formats.challenge.folder import ChallengeFiles
from cafa_site.cli.options import FOLDER
from cafa_site.cli.output import print_table
from predictors.esm.embedding import LONGEST, VIEWS, Embedder
from predictors.esm.head import ESM
from predictors.esm.pretrained import Pretrained
from predictors.neural.hardware import Hardware


class Loop:
    """The mean over residues, as most users compute it."""

    def __init__(self, name: str, hardware: Hardware, batch_size: int) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.model: Any = EsmModel.from_pretrained(name, add_pooling_layer=False)
        self.model.to(hardware.device, hardware.precision)
        self.device, self.batch_size = hardware.device, batch_size

    @torch.inference_mode()
    def __call__(self, sequences: Sequence[str]) -> Tensor:
        means = []
        for start in range(0, len(sequences), self.batch_size):
            batch = list(sequences[start : start + self.batch_size])
            tokens = self.tokenizer(batch, padding=True, return_tensors="pt").to(self.device)
            states = self.model(**tokens).last_hidden_state.float()
            means += [state[1 : len(s) + 1].mean(0) for state, s in zip(states, batch, strict=True)]
        return torch.stack(means).cpu()

    def by_length(self, sequences: Sequence[str]) -> Tensor:
        order = torch.tensor([len(sequence) for sequence in sequences]).argsort()
        return self([sequences[number] for number in order])[order.argsort()]


def _means(embedder: Embedder, sequences: Sequence[str]) -> Tensor:
    return embedder(sequences)[:, VIEWS.index("mean")]


@click.command()
@click.argument("folder", type=FOLDER)
@click.option("--language-model", help="[default: that of the hardware's profile]")
@click.option("--proteins", default=96, show_default=True)
@click.option("--batch-size", default=8, show_default=True, help="Of the loop.")
@click.option("--runs", default=3, show_default=True)
def main(
    folder: Path, language_model: str | None, proteins: int, batch_size: int, runs: int
) -> None:
    """On random training sequences, cut to the model's length. The contenders take turns."""
    fastest = ESM.hardware()
    exact = Hardware(fastest.device)
    profile = ESM.profiles["paper" if fastest.is_gpu else "small"]
    name = language_model or vars(profile)["language_model"]
    known = ChallengeFiles.in_folder(folder).train_sequences["sequence"]
    sequences = known.sample(min(proteins, len(known)), seed=0).str.head(LONGEST).to_list()

    contenders: dict[tuple[str, str], Callable[[Sequence[str]], Tensor]] = {}
    for hardware in dict.fromkeys([exact, fastest]):
        loop, own = Loop(name, hardware, batch_size), Embedder(Pretrained.find(name), hardware)
        contenders["transformers", hardware.description] = loop
        contenders["transformers, by length", hardware.description] = loop.by_length
        contenders["cafa", hardware.description] = partial(_means, own)
    seconds: dict[tuple[str, str], list[float]] = {key: [] for key in contenders}
    means = {key: embed(sequences[:2]) for key, embed in contenders.items()}  # to warm up
    for _ in range(runs):
        for key, embed in contenders.items():
            start = perf_counter()
            means[key] = embed(sequences)
            seconds[key].append(perf_counter() - start)
    plain = next(iter(contenders))
    print_table(
        [
            {
                "code": key[0],
                "hardware": key[1],
                "residues/s": f"{sum(map(len, sequences)) / median(times):,.0f}",
                "speed-up": f"{median(seconds[plain]) / median(times):.2f}×",
                "lowest cosine": f"{torch.cosine_similarity(means[key], means[plain]).min():.5f}",
            }
            for key, times in seconds.items()
        ]
    )


if __name__ == "__main__":
    main()
