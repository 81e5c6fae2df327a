"""Write a baseline's file, for the command and for a site alike."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from assessment.formats.writing import write_predictions
from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import EVERY_TARGET, Annotations
from assessment.scoring.terms.ontology import Ontology
from predictors.core.bound import bounded
from predictors.core.task import Prediction


def write_output(
    path: Path, prediction: Prediction, ontology: Ontology, targets: Names | None = None
) -> int:
    """Gives the number of targets with a row. Rows for every target are repeated for `targets`."""
    covered = 0

    def batches() -> Iterator[Annotations]:
        nonlocal covered
        for batch in prediction.batches():
            rows = bounded(batch, ontology)
            if targets is not None and EVERY_TARGET in rows.proteins:
                rows = rows.for_proteins(targets)
            covered += int(np.count_nonzero(rows.sizes))
            yield rows

    write_predictions(path, batches(), ontology)
    return covered
