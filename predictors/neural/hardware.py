"""Choose where, and in what precision, networks run."""

from dataclasses import dataclass

import torch
from llvmlite.binding import get_host_cpu_features


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: torch.dtype = torch.float32  # of matrix products; weights always have 32 bits

    @classmethod
    def best(cls) -> "Hardware":
        if torch.cuda.is_available():
            # cuDNN's attention plans each new shape, and nearly every batch has one.
            torch.backends.cuda.enable_cudnn_sdp(False)
            is_recent = torch.cuda.is_bf16_supported(including_emulation=False)
            return cls(torch.device("cuda"), torch.bfloat16 if is_recent else torch.float16)
        return cls(torch.device("cpu"))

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
