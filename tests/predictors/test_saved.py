import shutil

import pytest

from tests.predictors.saved_sample import RUNS, SAVED, in_32_bits
from tests.predictors.support import run, stages

pytestmark = pytest.mark.usefixtures("diamond", "language_model")


@pytest.mark.parametrize("archive", sorted(SAVED.iterdir()), ids=lambda path: path.name)
def test_saved_models_predict_as_they_did(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    for method, workspace, _ in RUNS:
        reports = []
        options = {"profile": None, "is_saved_model": True, "report": reports.append}
        with in_32_bits():
            _, scores = run(method, tmp_path / "challenge", tmp_path / workspace, **options)
        rows = map(str.split, (tmp_path / f"{method}.tsv").read_text().splitlines())
        then = {(target, term): float(score) for target, term, score in rows}
        for pair in scores.keys() | then.keys():
            assert scores.get(pair, 0) == pytest.approx(then.get(pair, 0), abs=2e-3), method
        assert "Training" not in stages(reports)
