from assessment.scoring.errors import InputError
from predictors import neural
from predictors.task import Prediction, Task

LABEL = "TALE"
DESCRIPTION = "A transformer that embeds residues and terms together, and reads only the sequence."
NEEDS = ("targets", "train_sequences", "train_terms")
SLOW = True
PROFILES = neural.PROFILES


def missing() -> str:
    return neural.missing()


def predict(task: Task, blend: bool = False) -> Prediction:
    if advice := missing():
        raise InputError(advice)
    from predictors.neural.baseline import predict_by_network
    from predictors.neural.tale import TALE

    return predict_by_network(task, TALE, blend)
