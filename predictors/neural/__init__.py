"""Networks, and what they share: training, checkpoints and prediction. Its modules import torch."""

from importlib.util import find_spec

PROFILES = ("small", "paper", "tiny")


def missing(*also: str) -> str:
    if absent := [name for name in ("torch", "safetensors", *also) if not find_spec(name)]:
        name = "PyTorch" if "torch" in absent else absent[0]
        return f"{name} is not installed. Install it with `pip install -e '.[neural]'`."
    return ""
