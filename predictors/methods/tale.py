from predictors import neural
from predictors.core.task import Prediction, Task

LABEL = "TALE"
DESCRIPTION = "A transformer that embeds residues and terms together, and reads only the sequence."
SECONDS = (75, 10)
PROFILES = neural.PROFILES
missing = neural.missing


def predict(task: Task, with_diamond: bool = False) -> Prediction:
    from predictors.neural.baseline import predict_by_network
    from predictors.neural.networks.tale import TALE

    return predict_by_network(task, TALE, with_diamond)
