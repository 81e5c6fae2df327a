"""Networks, and what they share: training, checkpoints and prediction. Its modules import torch."""

from importlib.util import find_spec

PROFILES = ("small", "paper", "tiny")


def missing() -> str:
    if find_spec("torch") and find_spec("safetensors"):
        return ""
    return "PyTorch is not installed. Install it with `pip install -e '.[neural]'`."
