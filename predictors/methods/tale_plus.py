from predictors.alignment import diamond
from predictors.core.task import Prediction, Task
from predictors.methods import tale

LABEL = "TALE+"
DESCRIPTION = "A weighted mean of TALE and DIAMONDScore, with the weight tuned on validation."
SECONDS = (76, 28)
PROFILES = tale.PROFILES


def missing() -> str:
    return f"{tale.missing()} {diamond.missing()}".strip()


def predict(task: Task) -> Prediction:
    return tale.predict(task, with_diamond=True)
