from torch import Tensor, nn
from torch.nn import functional

_FEWEST = 8  # proteins whose mean and spread are worth using


class Standardiser(nn.BatchNorm1d):
    """Batch normalisation that also takes an epoch's last batch, which may be a single protein."""

    def __init__(self, size: int) -> None:
        super().__init__(size, affine=False)

    def forward(self, features: Tensor) -> Tensor:
        is_learning = self.training and len(features) >= _FEWEST
        return functional.batch_norm(
            features, self.running_mean, self.running_var, training=is_learning, momentum=0.05
        )
