"""Check and time every network on a GPU, in under eight minutes and with no network access.

python -m benchmarks.gpu FOLDER
"""

import copy
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from time import perf_counter

import click
import torch
from torch import Tensor, nn
from transformers import EsmConfig, EsmForMaskedLM

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.scoring.terms.aspects import aspect_label
from benchmarks.tale import compare_forms, literal_copy, measured, training_speed
from cafa_site.cli.options import FOLDER
from cafa_site.cli.output import print_table
from predictors import methods, neural
from predictors.core.examples import wanted_examples
from predictors.core.task import Task
from predictors.core.validation import Split
from predictors.esm.embedding import VIEWS, Embedder
from predictors.esm.head import ESM
from predictors.esm.pretrained import Pretrained
from predictors.neural.dataset import Dataset
from predictors.neural.hardware import Hardware
from predictors.neural.inputs import ResidueReader
from predictors.neural.networks.deepgocnn import DEEPGOCNN
from predictors.neural.networks.tale import TALE, Tale
from predictors.neural.sequences import encode, padded
from predictors.neural.training import Loss, Plan, Run
from predictors.neural.vocabulary import Vocabulary

CPU = Hardware(torch.device("cpu"))
# The most that a result may differ from the CPU's, as a share of its size.
TOLERANCES = {torch.float32: 0.005, torch.bfloat16: 0.2, torch.float16: 0.1}
_PROTEINS = 8  # that a result is compared on
_SHORT_TRAINING = {"epochs": 3, "lambdas": [1], "members": 1, "retrain": False}


def _pass(
    network: nn.Module, loss: nn.Module, batch: Tensor, labels: Tensor, hardware: Hardware
) -> list[Tensor]:
    """The logits, and then the gradient of each of the network's tensors."""
    network, loss = (copy.deepcopy(module).to(hardware.device) for module in (network, loss))
    *_, bias = network.parameters()
    nn.init.zeros_(bias)  # It is most of an untrained logit, and would hide an error in the rest.
    with hardware.mixed_precision():
        logits = network.eval()(batch.to(hardware.device))
    # Summed, since the gradients of a mean over many terms vanish in float16.
    (loss(logits, labels.to(hardware.device)) * labels.numel()).backward()
    gradients = [weight.grad for weight in network.parameters() if weight.grad is not None]
    return [result.detach().float().cpu() for result in (logits, *gradients)]


def _error(found: Tensor, expected: Tensor) -> float:
    return float((found - expected).norm() / expected.norm())


def _agreement(name: str, hardware: Hardware, **errors: float) -> dict[str, str]:
    agrees = all(error <= TOLERANCES[hardware.precision] for error in errors.values())
    row = {"network": name, "precision": str(hardware.precision).removeprefix("torch.")}
    row |= {part: f"{errors[part]:.1e}" if part in errors else "" for part in ("out", "gradients")}
    return row | {"agrees": "yes" if agrees else "NO"}


def check_networks(split: Split, precisions: list[Hardware]) -> list[dict[str, str]]:
    torch.manual_seed(0)
    vocabulary = Vocabulary.of(split.ontology, split.training, 1)
    examples = Dataset(split.training, ResidueReader(1000), vocabulary, split.ontology)
    labels, loss = examples.labels(slice(_PROTEINS)), Loss(vocabulary, 1)
    residues = padded(encode(split.training.sequences.head(_PROTEINS).str.head(1000)))
    tale, size = TALE.profiles["paper"].network(vocabulary), 1280
    assert isinstance(tale, Tale)
    pooling = TALE.settings("paper", {"label_embedding": False}).network(vocabulary)
    convolving = DEEPGOCNN.profiles["paper"].network(vocabulary)
    head = ESM.settings("paper", {"embedding_size": size}).network(vocabulary)
    # The network on the CPU, the one on the GPU, and their input.
    cases = {
        "TALE": (tale, tale, residues),
        "TALE, against the literal form": (literal_copy(tale), tale, residues),
        "TALE without label embedding": (pooling, pooling, residues),
        "DeepGOCNN": (convolving, convolving, residues),
        "ESM-2's head": (head, head, torch.randn(_PROTEINS, len(VIEWS) * size)),
    }
    rows = []
    for name, (reference, network, batch) in cases.items():
        expected = _pass(reference, loss, batch, labels, CPU)
        for hardware in precisions:
            out, *gradients = map(_error, _pass(network, loss, batch, labels, hardware), expected)
            rows.append(_agreement(name, hardware, out=out, gradients=fmean(gradients)))
    return rows


def random_language_model(folder: Path) -> Pretrained:
    """With the shape of ESM-2 650M, whose real weights would have to be downloaded."""
    shape = {"hidden_size": 1280, "intermediate_size": 5120, "num_hidden_layers": 33}
    usual = {"vocab_size": 33, "pad_token_id": 1, "mask_token_id": 32, "token_dropout": True}
    config = EsmConfig.from_dict(
        shape | usual | {"num_attention_heads": 20, "position_embedding_type": "rotary"}
    )
    EsmForMaskedLM(config).save_pretrained(folder)
    return Pretrained.find(str(folder))


def check_embedding(
    model: Pretrained, sequences: list[str], precisions: list[Hardware]
) -> list[dict[str, str]]:
    expected = Embedder(model, CPU)(sequences)
    return [
        _agreement("ESM-2", hardware, out=_error(Embedder(model, hardware)(sequences), expected))
        for hardware in precisions
    ]


def time_others(split: Split, model: Pretrained, gpu: Hardware) -> list[dict[str, str]]:
    settings, embed = DEEPGOCNN.profiles["paper"], Embedder(model, gpu)
    run = Run(settings, Plan(0, 0, 1), split, ResidueReader(settings.length), gpu, Path("unused"))
    sequences = split.training.sequences.head(1000).to_list()
    speeds = {"DeepGOCNN, training": training_speed(run, 100)}
    del run
    seconds, gigabytes = measured(lambda: embed(sequences), gpu)
    speeds["ESM-2, embedding"] = len(sequences) / seconds, gigabytes
    return [
        {"network": name, "sequences/s": f"{speed:,.0f}", "GB": f"{gigabytes:.2f}"}
        for name, (speed, gigabytes) in speeds.items()
    ]


def train_briefly(task: Task, method: str) -> dict[str, str]:
    started, (aspect,) = perf_counter(), task.aspects
    facts = methods.find(method).predict(task).details["aspects"][aspect]
    row = {"method": method, "aspect": aspect_label(aspect), "epochs": str(facts["epochs"])}
    seconds = f"{perf_counter() - started:.0f}"
    return row | {"validation Fmax": f"{facts['validation_fmax']:.3f}", "seconds": seconds}


@click.command()
@click.argument("folder", type=FOLDER)
@click.option("--language-model", help="[default: random weights in the shape of ESM-2 650M]")
def main(folder: Path, language_model: str | None) -> None:
    """Every network has the profile `paper`. It fails if one disagrees with the CPU."""
    neural.require_gpu()
    gpu, files = Hardware.best(), ChallengeFiles.in_folder(folder)
    torch.backends.cudnn.allow_tf32 = False  # or a convolution in float32 would keep 10 bits
    precisions = [replace(gpu, precision=precision) for precision in TOLERANCES]
    click.echo(f"{gpu.description}, torch {torch.__version__}")
    with tempfile.TemporaryDirectory() as name:
        task = Task(files, Path(name), profile="paper", settings=dict(_SHORT_TRAINING))
        splits = [Split.of(files, examples, 0.1) for examples in wanted_examples(task).values()]
        first = splits[0]
        if language_model:
            model = Pretrained.find(language_model)
        else:
            model = random_language_model(Path(name, "model"))
        checks = check_networks(first, precisions)
        checks += check_embedding(model, first.training.sequences.head(3).to_list(), precisions)
        print_table(checks)
        print_table([row for split in splits for row in compare_forms(files, split, 100, 2000, 32)])
        print_table(time_others(first, model, gpu))
        task.aspects = (first.training.aspect,)
        print_table([train_briefly(task, method) for method in ("tale", "deepgocnn")])
    if any(row["agrees"] != "yes" for row in checks):
        raise click.ClickException("A network's result on the GPU is not that of the CPU.")


if __name__ == "__main__":
    main()
