from predictors.alignment import diamond
from predictors.core.task import Prediction, Task
from predictors.methods import deepgocnn

LABEL = "DeepGOPlus"
DESCRIPTION = "A weighted mean of DeepGOCNN and DIAMONDScore, tuned on validation."
SECONDS = (21, 22)
PROFILES = deepgocnn.PROFILES


def missing() -> str:
    return f"{deepgocnn.missing()} {diamond.missing()}".strip()


def predict(task: Task) -> Prediction:
    return deepgocnn.predict(task, with_diamond=True)
