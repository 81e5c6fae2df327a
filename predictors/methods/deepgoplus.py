from predictors import alignment
from predictors.methods import deepgocnn
from predictors.task import Prediction, Task

LABEL = "DeepGOPlus"
DESCRIPTION = "A weighted mean of DeepGOCNN and DIAMONDScore, tuned on validation."
NEEDS = deepgocnn.NEEDS
DOWNLOADS = False
SLOW = True
PROFILES = deepgocnn.PROFILES


def missing() -> str:
    return f"{deepgocnn.missing()} {alignment.missing()}".strip()


def predict(task: Task) -> Prediction:
    return deepgocnn.predict(task, plus=True)
