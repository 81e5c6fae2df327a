import json
import shutil

import pytest

from assessment.scoring.errors import InputError
from tests.predictors.support import run, stages
from tests.predictors.synthetic import MFO

pytestmark = pytest.mark.usefixtures("diamond")


@pytest.fixture
def ensemble(language_model, tmp_path, monkeypatch):
    monkeypatch.setattr("predictors.ensemble.ranker.STEPS", 60)

    def predict(folder, settings=None, **options):
        settings = {"language_model": str(language_model)} | (settings or {})
        return run("ensemble", folder, tmp_path / "work", settings=settings, **options)

    return predict


def test_it_shares_its_parts_and_reads_no_truth(ensemble, motif_copy, tmp_path, monkeypatch):
    truth = [line.split("\t") for line in (motif_copy / "truth.tsv").read_text().splitlines()]
    for name in ("truth.tsv", "knowledge.tsv", "known.tsv", "ia.tsv", "terms.txt"):
        (motif_copy / name).write_bytes(b"\0\1\2")  # reading it would raise
    shutil.copy(motif_copy / "train_terms.tsv", motif_copy / "electronic.tsv")  # a leak, if used
    (motif_copy / "network.tsv").write_text("T00000\tP00001\nP00002\tP00003\n")
    reports, shared = [], {"validation_share": 0.3}
    settings = {"tale.epochs": 1, "epochs": 2} | shared
    prediction, scores = ensemble(motif_copy, settings, report=reports.append)
    done = [report.done for report in reports]
    assert done == sorted(done) and done[-1] == 1
    details = json.loads(json.dumps(prediction.details))["aspects"][MFO]
    epochs = {name: part["epochs"] for name, part in details["parts"].items()}
    assert epochs == {"esm": 2, "deepgocnn": 2, "tale": 1}
    assert details["validation_proteins"] == 48
    # They share only short motifs. Proteins that found themselves would give 1.
    assert details["validation_fmax_of_identity"] < 0.7
    assert details["electronic_weight"] == 0.15 and "validation_fmax_of_electronic" not in details
    assert "validation_fmax_of_network" in details
    assert {target for target, _ in scores} == {target for target, _ in truth}
    assert all(
        0.001 <= score <= scores[target, "GO:1000000"] for (target, _), score in scores.items()
    )

    reports.clear()
    work, report = tmp_path / "work", reports.append
    run("tale", motif_copy, work, settings={"epochs": 1} | shared, report=report)
    saved = {"profile": None, "aspects": (), "is_saved_model": True, "report": report}
    assert run("ensemble", motif_copy, work, **saved)[1] == scores
    assert not stages(reports) & {"Training", "Embedding", "Aligning"}

    # A target's scores do not depend on which others are ranked with it.
    monkeypatch.setattr("predictors.core.batches.TARGETS_PER_BATCH", 7)
    assert run("ensemble", motif_copy, work, **saved)[1] == pytest.approx(scores, abs=5e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epoch": 1}, "has a setting 'epoch'"),
        ({"naive.epochs": 1}, "has a setting 'naive.epochs'"),
        ({"esm.layers": 1}, "no setting 'layers'"),
        ({"tale.validation_share": 0.2}, "hold back the same proteins"),
        ({"validation_share": 0.01}, "needs 4 validation proteins .* and has 2"),
    ],
)
def test_it_refuses_before_it_trains(ensemble, motif_folder, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        ensemble(motif_folder, settings)
    assert not (tmp_path / "work").exists()
