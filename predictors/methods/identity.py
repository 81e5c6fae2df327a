from predictors import alignment
from predictors.task import Prediction, Task
from predictors.transfer import highest_identities, predict_by_alignment

LABEL = "Highest identity"
DESCRIPTION = "Scores a term by the highest identity of a DIAMOND hit that has it."
NEEDS = ("targets", "train_sequences", "train_terms")
DOWNLOADS = False
SLOW = True
PROFILES: tuple[str, ...] = ()


def missing() -> str:
    return alignment.missing()


def predict(task: Task) -> Prediction:
    return predict_by_alignment(task, highest_identities)
