"""Choose where, and in what precision, networks run."""

import logging
import os
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from llvmlite.binding import get_host_cpu_features

from assessment.scoring.errors import InputError
from predictors.neural import is_gpu_required

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: torch.dtype = torch.float32  # of matrix products; weights always have 32 bits

    @classmethod
    def best(cls) -> "Hardware":
        if not _has_usable_gpu():
            return cls(torch.device("cpu"))
        # cuDNN's attention plans each new shape, and nearly every batch has one.
        torch.backends.cuda.enable_cudnn_sdp(False)
        avoid_compiling()
        is_recent = torch.cuda.is_bf16_supported(including_emulation=False)
        return cls(torch.device("cuda"), torch.bfloat16 if is_recent else torch.float16)

    @property
    def is_gpu(self) -> bool:
        return self.device.type == "cuda"

    def for_wide_products(self) -> "Hardware":
        """Some CPUs too multiply large matrices several times faster in bfloat16."""
        if not self.is_gpu and get_host_cpu_features().get("avx512bf16"):
            return Hardware(self.device, torch.bfloat16)
        return self

    @property
    def residues_per_batch(self) -> int:
        """For prediction: enough to fill a GPU, or few enough to stay in a CPU's cache."""
        return 131_072 if self.is_gpu else 4096

    @property
    def description(self) -> str:
        name = torch.cuda.get_device_name() if self.is_gpu else f"CPU ×{torch.get_num_threads()}"
        return f"{name}, {str(self.precision).removeprefix('torch.')}"

    def mixed_precision(self) -> torch.autocast:
        is_mixed = self.precision != torch.float32
        return torch.autocast(self.device.type, self.precision if is_mixed else None, is_mixed)

    def gradient_scaler(self) -> torch.GradScaler:
        """Small gradients vanish in float16 unless the loss is scaled up."""
        return torch.GradScaler(self.device.type, enabled=self.precision == torch.float16)


def avoid_compiling() -> None:
    """Recent PyTorch sends some products to Triton, which needs a C compiler at run time."""
    if overrides := getattr(torch.backends, "python_native", None):
        overrides.triton.enabled = False


@cache
def _has_usable_gpu() -> bool:
    if not (problem := _gpu_problem()):
        return True
    if is_gpu_required():
        raise InputError(f"A GPU is required, but none can be used. {problem}")
    if Path("/dev/nvidiactl").exists() and os.environ.get("CUDA_VISIBLE_DEVICES") != "":
        logger.warning("This machine's GPU cannot be used, so networks run on the CPU. %s", problem)
    return False


def _gpu_problem() -> str:
    """It runs a kernel, since PyTorch also calls a GPU available that is too old for its build."""
    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        return f"PyTorch {torch.__version__} was built without CUDA. Install a build with it."
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        return (
            f"PyTorch {torch.__version__} says: {str(error).splitlines()[0]} The GPU and its "
            f"driver must support CUDA {torch.version.cuda}, and a container must be given the GPU."
        )
    return ""
