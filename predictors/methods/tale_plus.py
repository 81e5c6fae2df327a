from predictors import alignment
from predictors.methods import tale
from predictors.task import Prediction, Task

LABEL = "TALE+"
DESCRIPTION = "A weighted mean of TALE and DIAMONDScore, with the weight tuned on validation."
NEEDS = tale.NEEDS
DOWNLOADS = False
SLOW = True
PROFILES = tale.PROFILES


def missing() -> str:
    return f"{tale.missing()} {alignment.missing()}".strip()


def predict(task: Task) -> Prediction:
    return tale.predict(task, plus=True)
