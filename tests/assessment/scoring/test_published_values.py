import polars as pl
import pytest

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.scorer import Assessment, Scorer
from assessment.scoring.measurement import Measurement
from assessment.scoring.protocol import PROTOCOLS
from predictors.core.task import Task
from predictors.methods import naive
from tests import published


def test_every_column_of_the_official_cafa2_scores(shared_data):
    folder = shared_data / "cafa2-mfo"
    expected = pl.read_csv(folder / "expected.tsv", separator="\t")
    assert len(expected) == 48
    for (name,), rows in expected.group_by("list"):
        scorer = Scorer.from_folder(folder, proteins=folder / "lists" / f"{name}.txt")
        assessment = scorer.evaluate(folder / "predictions" / "blast.tsv.gz")
        for row in rows.drop("method", "list").to_dicts():
            [found] = assessment.metrics(mode=row["mode"])
            assert {column: found[column] for column in row} == pytest.approx(row, abs=1e-6), name


def test_information_accretion_of_cafa3(shared_data):
    files = ChallengeFiles.in_folder(shared_data / "cafa3")
    terms = files.ontology.terms.positions(["GO:0004672", "GO:0006915", "GO:0005739"])
    assert files.weights[terms] == pytest.approx([0.311105, 0.232591, 1.903965], abs=1e-6)
    spans = (files.ontology.aspects[files.ontology.aspect(name)] for name in "FPC")
    sums = [files.weights[span].sum() for span in spans]
    assert sums == pytest.approx([40926.852, 41305.909, 14042.382], abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"fmax": 0.399, "auprc": 0.320}),
        ({"count_roots": False}, {"fmax": 0.280}),
        ({"auprc_rule": "average_precision"}, {"auprc": 0.307}),
    ],
)
def test_naive_in_the_tale_paper(shared_data, tmp_path, monkeypatch, settings, expected):
    # The reference keeps every term. Without those under 0.001, average precision is 0.3063.
    monkeypatch.setattr(naive, "LOWEST_SCORE", 1e-9)
    files = ChallengeFiles.in_folder(shared_data / "tale-mfo", PROTOCOLS["tale"].changed(settings))
    predictions = naive.predict(Task(files, tmp_path)).annotations
    [row] = Assessment(Measurement(files.benchmark(), predictions), None).metrics(all_metrics=True)
    assert {metric: row[metric] for metric in expected} == pytest.approx(expected, abs=5e-4)


def test_the_cafa_pi_example(shared_data, tmp_path):
    folder = published.cafa_pi_folder(shared_data, tmp_path)
    [row] = Scorer.from_folder(folder).evaluate(folder / "predictions" / "example.txt").metrics()
    assert row["proteins"] == 2316
    assert row["auroc"] == pytest.approx(published.CAFA_PI_AUROC, abs=1e-6)
