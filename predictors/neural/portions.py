"""Go on in smaller portions when a batch does not fit the GPU's memory."""

import math
from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor

from assessment.scoring.compiled import slices

Result = TypeVar("Result")


class Portions:
    """How many portions a batch is cut into. The number doubles whenever memory runs out."""

    def __init__(self) -> None:
        self.count = 1

    def run(self, work: Callable[[list[slice]], Result], rows: int) -> Result:
        """`work` gets the portions of a batch's rows, and must be able to start again."""
        while True:
            size = math.ceil(rows / self.count)
            try:
                return work(slices(rows, size))
            except torch.OutOfMemoryError:
                if size == 1:
                    raise
            self.count *= 2

    def apply(self, function: Callable[[Tensor], Tensor], batch: Tensor) -> Tensor:
        """For a function that treats each row by itself."""
        return self.run(lambda parts: torch.cat([function(batch[p]) for p in parts]), len(batch))
