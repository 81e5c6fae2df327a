"""Time TALE's fused form against the literal one, under the profile `paper`.

python -m benchmarks.tale FOLDER [--aspect A] [--batches N] [--proteins N]
"""

import copy
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import TypeVar

import click
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.scoring.arrays import Ints
from assessment.scoring.terms.aspects import aspect_label
from cafa_site.cli.options import FOLDER
from cafa_site.cli.output import print_table
from predictors.core.examples import wanted_examples
from predictors.core.task import Task
from predictors.core.validation import Split
from predictors.neural.hardware import Hardware
from predictors.neural.inference import scores_in_pieces
from predictors.neural.inputs import ResidueReader, Residues
from predictors.neural.networks.tale import TALE, LabelAttention, Tale
from predictors.neural.sequences import PADDING, encode, padded, shuffled_batches, windows
from predictors.neural.training import Plan, Run

Item = TypeVar("Item")


class LiteralAttention(LabelAttention):
    def convolve(self, encoded: Tensor, terms: Tensor, is_real: Tensor) -> Tensor:
        (taps,) = self.convolution.kernel_size
        similarity = (encoded @ terms.T).softmax(dim=-1) * is_real[..., None]  # M: b × n × c
        # Padding in the convolution, and cutting its surplus, spares a copy of M.
        convolved = functional.conv1d(
            similarity.mT, self.convolution.weight, self.convolution.bias, padding=taps // 2
        )
        return convolved.mT[:, -encoded.shape[1] :]


class LiteralTale(Tale):
    def forward(self, residues: Tensor) -> Tensor:
        surplus = len(self.positions) - residues.shape[1]
        return super().forward(functional.pad(residues, (0, surplus), value=PADDING))


def literal_copy(network: Tale) -> Tale:
    """The same weights and encoder, but it pads to the full length and builds M."""
    literal = copy.deepcopy(network)
    literal.__class__ = LiteralTale
    if literal.labels:
        literal.labels.__class__ = LiteralAttention
    return literal


def _spread(items: Sequence[Item], count: int, size: Callable[[Item], int]) -> list[Item]:
    """A sample at evenly spaced quantiles of size, so that a few items stand for all."""
    ordered, count = sorted(items, key=size), min(count, len(items))
    return [ordered[int((number + 0.5) * len(ordered) / count)] for number in range(count)]


def measured(work: Callable[[], object], hardware: Hardware) -> tuple[float, float]:
    """Seconds and, on a GPU, the peak of its memory in gigabytes."""
    if not hardware.is_gpu:
        start = perf_counter()
        work()
        return perf_counter() - start, np.nan
    work()  # CUDA chooses and loads kernels on first seeing each shape.
    torch.cuda.synchronize()
    torch.cuda.reset_peak_memory_stats()
    start = perf_counter()
    work()
    torch.cuda.synchronize()
    return perf_counter() - start, torch.cuda.max_memory_allocated() / 1e9


def training_speed(run: Run, batch_count: int) -> tuple[float, float]:
    settings, random = run.settings, np.random.default_rng(0)
    sequences = encode(run.split.training.sequences)
    epoch = shuffled_batches(sequences, settings.length, settings.batch_size, random)
    batches = _spread(epoch, batch_count, lambda batch: max(map(len, batch[1])))

    def train(batches: Sequence[tuple[Ints, list[Ints]]]) -> list[float]:
        return [run.step(padded(crops), run.training.labels(at)) for at, crops in batches]

    train(batches[:1])
    seconds, gigabytes = measured(lambda: train(batches), run.hardware)
    return sum(len(at) for at, _ in batches) / seconds, gigabytes


@torch.no_grad()
def _time_prediction(run: Run, sequences: list[Ints]) -> tuple[float, float]:
    network, hardware, settings = run.network.eval(), run.hardware, run.settings

    def fused() -> None:
        for _, scores in scores_in_pieces(
            [network], Residues(sequences, settings.length), hardware
        ):
            scores.cpu()

    def literal() -> None:
        pieces = [piece for whole in sequences for piece in windows(whole, settings.length)]
        for start in range(0, len(pieces), settings.batch_size):
            residues = padded(pieces[start : start + settings.batch_size]).to(hardware.device)
            with hardware.mixed_precision():
                network(residues).float().sigmoid().cpu()

    seconds, gigabytes = measured(literal if type(network) is LiteralTale else fused, hardware)
    return len(sequences) / seconds, gigabytes


def compare_forms(
    files: ChallengeFiles, split: Split, batches: int, proteins: int, batch_size: int
) -> list[dict[str, str]]:
    hardware, settings = Hardware.best(), TALE.settings("paper", {"batch_size": batch_size})
    sequences = _spread(encode(files.target_sequences["sequence"]), proteins, len)
    results = []
    for is_literal in (True, False):
        run = Run(
            settings, Plan(0, 1, 1), split, ResidueReader(settings.length), hardware, Path("unused")
        )
        if is_literal:
            assert isinstance(run.network, Tale)
            run.network = literal_copy(run.network)
            run.optimizer = torch.optim.Adam(run.network.parameters(), fused=True)
        results.append((training_speed(run, batches), _time_prediction(run, sequences)))
    rows = []
    for step, literal, fused in zip(("training", "prediction"), *results, strict=True):
        row = {"aspect": aspect_label(split.training.aspect), "step": step}
        row |= {"terms": f"{len(run.vocabulary):,}", "literal/s": f"{literal[0]:,.1f}"}
        row |= {"fused/s": f"{fused[0]:,.1f}", "speed-up": f"{fused[0] / literal[0]:.1f}×"}
        if hardware.is_gpu:
            row |= {"literal GB": f"{literal[1]:.2f}", "fused GB": f"{fused[1]:.2f}"}
        rows.append(row)
    return rows


@click.command()
@click.argument("folder", type=FOLDER)
@click.option("--aspect", "aspects", multiple=True)
@click.option("--batches", type=click.IntRange(1), help="[default: 100 on a GPU, else 6]")
@click.option("--proteins", type=click.IntRange(1), help="[default: 4,000 on a GPU, else 64]")
@click.option("--batch-size", type=click.IntRange(1), default=32, show_default=True)
def main(
    folder: Path, aspects: list[str], batches: int | None, proteins: int | None, batch_size: int
) -> None:
    """Print the sequences per second of each form. The literal one needs 10 GB for GO's BPO."""
    hardware, files = Hardware.best(), ChallengeFiles.in_folder(folder)
    task = Task(files, Path(tempfile.gettempdir()), tuple(map(files.ontology.aspect, aspects)))
    batches = batches or (100 if hardware.is_gpu else 6)
    proteins = proteins or (4000 if hardware.is_gpu else 64)
    rows = []
    for examples in wanted_examples(task).values():
        split = Split.of(task.files, examples, TALE.profiles["paper"].validation_share)
        rows += compare_forms(task.files, split, batches, proteins, batch_size)
    click.echo(f"{hardware.description}, torch {torch.__version__}, batches of {batch_size}")
    print_table(rows)


if __name__ == "__main__":
    main()
