import numpy as np

from predictors.core.task import Prediction, Task
from predictors.knowledge.accessions import looked_up

LABEL = "Electronic"
DESCRIPTION = "Gives each target the non-experimental annotations that it had at t0."
NEEDS = ("electronic",)
SLOW = False


def predict(task: Task) -> Prediction:
    task.refuse_settings()
    files, aspects = task.files, task.files.ontology.aspects
    own = looked_up(files.electronic, files.accessions, files.targets)
    wanted = np.concatenate([aspects[aspect] for aspect in task.aspects or aspects])
    return Prediction(own.where(np.isin(own.terms, wanted)))
