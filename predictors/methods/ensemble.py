from predictors.alignment import diamond
from predictors.core.task import Prediction, Task
from predictors.methods import esm

LABEL = "Ensemble"
DESCRIPTION = "Ranks terms by the other baselines' scores, and by the terms that a target has."
SECONDS = (200, 130)
DOWNLOADS = True
PROFILES = esm.PROFILES


def missing() -> str:
    return f"{esm.missing()} {diamond.missing()}".strip()


def predict(task: Task) -> Prediction:
    from predictors.ensemble.baseline import predict_by_ranking

    return predict_by_ranking(task)
