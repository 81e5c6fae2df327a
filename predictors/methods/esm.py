from predictors import neural
from predictors.core.task import Prediction, Task

LABEL = "ESM-2"
DESCRIPTION = "A small network and nearest neighbours, on a protein language model's embeddings."
SECONDS = (100, 95)
DOWNLOADS = True
PROFILES = neural.PROFILES


def missing() -> str:
    return neural.missing("transformers")


def predict(task: Task) -> Prediction:
    from predictors.esm.head import ESM
    from predictors.esm.neighbours import neighbour_source
    from predictors.neural.baseline import predict_by_network

    return predict_by_network(task, ESM, with_source=neighbour_source)
