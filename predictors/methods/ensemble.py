from predictors import alignment
from predictors.methods import esm
from predictors.task import Prediction, Task, require

LABEL = "Ensemble"
DESCRIPTION = "Ranks terms by all the other baselines' scores, as learned on validation proteins."
NEEDS = esm.NEEDS
DOWNLOADS = True
SLOW = True
PROFILES = esm.PROFILES


def missing() -> str:
    return f"{esm.missing()} {alignment.missing()}".strip()


def predict(task: Task) -> Prediction:
    require(missing())
    from predictors.ranking.baseline import predict_by_ranking

    return predict_by_ranking(task)
