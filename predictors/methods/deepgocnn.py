from predictors import neural
from predictors.core.task import Prediction, Task

LABEL = "DeepGOCNN"
DESCRIPTION = "Convolutions that look for motifs anywhere in the sequence."
SECONDS = (20, 4)
PROFILES = neural.PROFILES
missing = neural.missing


def predict(task: Task, with_diamond: bool = False) -> Prediction:
    from predictors.neural.baseline import predict_by_network
    from predictors.neural.networks.deepgocnn import DEEPGOCNN

    return predict_by_network(task, DEEPGOCNN, with_diamond)
