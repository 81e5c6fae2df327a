"""Networks, and what they share: training, checkpoints and prediction. Its modules import torch."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

PROFILES = ("small", "paper", "tiny")
_REQUIRE_GPU = "CAFA_REQUIRE_GPU"


def missing(*also: str) -> str:
    if absent := [name for name in ("torch", "safetensors", *also) if not find_spec(name)]:
        name = "PyTorch" if "torch" in absent else absent[0]
        return f"{name} is not installed. Install it with `pip install -e '.[neural]'`."
    return ""


def require_gpu() -> None:
    """From now on, this process and its children refuse to run a network on the CPU."""
    os.environ[_REQUIRE_GPU] = "1"


def is_gpu_required() -> bool:
    return os.environ.get(_REQUIRE_GPU) == "1"


@contextmanager
def recognising_full_gpu() -> Iterator[None]:
    """PyTorch's error for a full GPU is no MemoryError, so callers would take it for a bug."""
    try:
        yield
    except RuntimeError as error:
        if (torch := sys.modules.get("torch")) and isinstance(error, torch.OutOfMemoryError):
            raise MemoryError(
                "The GPU has too little free memory, even for one protein at a time. Stop its "
                "other programs, or choose the profile small."
            ) from error
        raise
