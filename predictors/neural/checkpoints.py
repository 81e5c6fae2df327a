"""Weights with a JSON description, as safetensors: loading a file never runs code from it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from assessment.atomic import replacing
from assessment.scoring.errors import InputError

# Raise it whenever old weights would mean something else to the code.
FORMAT = "1"

Weights: TypeAlias = dict[str, Tensor]


def snapshot(network: nn.Module) -> Weights:
    return {name: tensor.to("cpu", copy=True) for name, tensor in network.state_dict().items()}


def write_checkpoint(path: Path, groups: Mapping[str, Weights], facts: Mapping[str, Any]) -> None:
    tensors = {f"{g}/{name}": t for g, weights in groups.items() for name, t in weights.items()}
    with replacing(path) as draft:
        draft.write_bytes(save(tensors, {"cafa_format": FORMAT, "facts": json.dumps(facts)}))


def read_checkpoint(path: Path) -> tuple[dict[str, Weights], dict[str, Any]]:
    groups: dict[str, Weights] = {}
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            for key in file.keys():  # noqa: SIM118 (it is not a dict)
                group, _, name = key.rpartition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    except SafetensorError:
        raise InputError(f"{path} is damaged, or is not a checkpoint. Train again.") from None
    if metadata.get("cafa_format") != FORMAT:
        raise InputError(f"{path} was not saved by this version of the platform. Train again.")
    return groups, json.loads(metadata["facts"])


def read_rows(path: Path, group: str, name: str, rows: Tensor) -> Tensor:
    """Some rows of one tensor, from a file that `read_checkpoint` accepts."""
    with safe_open(path, "pt") as file:
        whole: Tensor = file.get_tensor(f"{group}/{name}")  # mapped, so the rest is never read
        return whole[rows]
