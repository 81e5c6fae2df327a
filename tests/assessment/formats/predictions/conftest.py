import pytest

from assessment.formats.predictions.reader import PredictionReader
from assessment.scoring.errors import InputError


@pytest.fixture(scope="session")
def outcome(small_files, save):
    """Each model's rows, in their order, with its report. Or else the refusal."""

    def read(content, has_targets=True, cap=None, **options):
        ontology, targets = small_files.ontology, small_files.targets if has_targets else None
        try:
            readings = PredictionReader(ontology, targets, cap, **options).read(save(content))
        except InputError as error:
            return str(error)
        return [(one.predictions.to_frame(ontology).rows(), one.report) for one in readings]

    return read
