from predictors import alignment
from predictors.task import Prediction, Task
from predictors.transfer import bit_score_shares, predict_by_alignment

LABEL = "DIAMONDScore"
DESCRIPTION = "Scores a term by its share of the bit score of a target's DIAMOND hits."
NEEDS = ("targets", "train_sequences", "train_terms")
DOWNLOADS = False
SLOW = True
PROFILES: tuple[str, ...] = ()


def missing() -> str:
    return alignment.missing()


def predict(task: Task) -> Prediction:
    return predict_by_alignment(task, bit_score_shares)
