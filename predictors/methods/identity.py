from predictors.alignment import diamond
from predictors.alignment.transfer import highest_identities, predict_by_alignment
from predictors.core.task import Prediction, Task

LABEL = "Highest identity"
DESCRIPTION = "Scores a term by the highest identity of a DIAMOND hit that has it."
SECONDS = (0.1, 18)
missing = diamond.missing


def predict(task: Task) -> Prediction:
    return predict_by_alignment(task, highest_identities)
