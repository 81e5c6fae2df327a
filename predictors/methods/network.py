from collections.abc import Iterator

from assessment.scoring.compiled import slices
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.propagation import propagate
from predictors.core.batches import TARGETS_PER_BATCH
from predictors.core.progress import Meter
from predictors.core.scores import merged
from predictors.core.task import Prediction, Task
from predictors.knowledge.partners import Network

LABEL = "Network"
DESCRIPTION = "Scores a term by its share of a target's interaction partners."
NEEDS = ("train_terms", "network")


def predict(task: Task) -> Prediction:
    task.refuse_settings()
    files, meter = task.files, Meter.reporting_to(task.report)
    network, aspects = Network(files.network), task.aspects or files.ontology.aspects
    training = [propagate(files.training, files.ontology, aspect=aspect) for aspect in aspects]

    def batches() -> Iterator[Annotations]:
        for piece in slices(len(files.targets), TARGETS_PER_BATCH):
            targets = files.targets.take(piece)
            yield merged([network.shares(targets, files.accessions, known) for known in training])
            meter.update("Predicting", piece.stop / len(files.targets))

    return Prediction(batches)
