from predictors.alignment import diamond
from predictors.alignment.transfer import bit_score_shares, predict_by_alignment
from predictors.core.task import Prediction, Task

LABEL = "DIAMONDScore"
DESCRIPTION = "Scores a term by its share of the bit score of a target's DIAMOND hits."
SECONDS = (0.1, 18)
missing = diamond.missing


def predict(task: Task) -> Prediction:
    return predict_by_alignment(task, bit_score_shares)
