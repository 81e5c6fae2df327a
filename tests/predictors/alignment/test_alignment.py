import os
import subprocess

import polars as pl
import pytest

from assessment.scorer import Scorer
from assessment.scoring.errors import InputError
from assessment.scoring.names import Names
from predictors import methods
from predictors.alignment import diamond as aligner
from predictors.alignment.transfer import (
    bit_score_shares,
    highest_identities,
    identities_to_training,
)
from predictors.core.examples import examples_by_aspect
from predictors.core.output import write_output
from tests.predictors.support import Stop, run, stages, task_for
from tests.predictors.synthetic import MFO


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (bit_score_shares, {0: 1, 1: 1, 4: 0.75, 5: 0.25}),
        (highest_identities, {0: 0.8, 1: 0.8, 4: 0.4, 5: 0.8}),
    ],
)
def test_only_hits_annotated_in_the_aspect_count(motif_copy, tmp_path, rule, expected):
    (motif_copy / "train_terms.tsv").write_text(
        "P00000\tGO:1000004\nP00001\tGO:1000005\nP00002\tGO:2000001\n"
    )
    task = task_for(motif_copy, tmp_path)
    table = pl.DataFrame(
        {"query": 1, "subject": [0, 1, 2], "bits": [300.0, 100, 900], "identity": [40.0, 80, 99]}
    )
    hits = aligner.Hits(Names(["T0", "T1"]), Names(["P00000", "P00001", "P00002"]), table)
    rows = rule(hits, examples_by_aspect(task)[MFO]).to_frame(task.files.ontology).rows()
    assert set(rows) == {("T1", f"GO:100000{n}", score) for n, score in expected.items()}


def test_a_search_gives_the_hits_of_any_of_its_queries(tmp_path):
    table = pl.DataFrame({"query": [0, 1, 3, 3, 4], "subject": [0, 0, 2, 1, 1]})
    table.write_parquet(path := tmp_path / "hits.parquet")
    search = aligner.Search(Names("ABCDE"), Names("PQR"), path, {})
    assert search.hits(Names("DCA")).table.select("query", "subject").rows() == [
        (0, 1),
        (0, 2),
        (2, 0),
    ]


def test_one_search_serves_both_rules_until_the_targets_change(diamond, motif_copy, tmp_path):
    def searches(method):
        reports = []
        prediction, scores = run(method, motif_copy, tmp_path, report=reports.append)
        assert prediction.details["diamond"]["version"].startswith("2.")
        return "Aligning" in stages(reports), {target for target, _ in scores}

    searched, covered = searches("diamond")
    assert searched and covered >= {f"T{n:05d}" for n in range(1, 20, 2)}
    assert searches("identity") == (False, covered)
    [hits] = tmp_path.rglob("hits.parquet")
    hits.write_bytes(hits.read_bytes()[:100])
    assert searches("identity") == (True, covered)
    (motif_copy / "targets.fasta").write_text(">like-dna\nGATTACA\n>odd\nxubzjo*\n")
    assert searches("identity") == (True, set())


def test_the_training_set_may_start_with_a_peptide_spelled_like_dna(diamond, motif_copy, tmp_path):
    train = motif_copy / "train.fasta"
    train.write_text(">A0\nGATTACAGATTACA\n" + train.read_text())
    with (motif_copy / "train_terms.tsv").open("a") as table:
        table.write("A0\tGO:1000004\n")
    assert ("T00001", "GO:1000000") in run("diamond", motif_copy, tmp_path)[1]


def test_a_targets_identity_to_training_is_its_roots_score(
    diamond, motif_copy, tmp_path, monkeypatch
):
    monkeypatch.setattr("predictors.core.batches.TARGETS_PER_BATCH", 7)
    (motif_copy / "train_terms.tsv").write_text("P00001\tGO:1000004\nP00019\tGO:1000005\n")
    _, scores = run("identity", motif_copy, tmp_path)
    targets = [f"T{n:05d}" for n in range(20)]
    expected = [(target, MFO, scores.get((target, "GO:1000000"), 0)) for target in targets]
    assert scores and identities_to_training(task_for(motif_copy, tmp_path)).rows() == expected


def test_cancelling_stops_diamond_and_keeps_no_hits(diamond, motif_folder, tmp_path, monkeypatch):
    started = []

    class Watched(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    def cancel(report):
        if "blastp" in started[-1].args:
            raise Stop

    monkeypatch.setattr(subprocess, "Popen", Watched)
    monkeypatch.setattr(aligner, "SECONDS_BETWEEN_REPORTS", 0.001)
    monkeypatch.setattr("predictors.core.progress.SECONDS_BETWEEN_REPORTS", 0)
    with pytest.raises(Stop):
        run("diamond", motif_folder, tmp_path, report=cancel)
    assert started[-1].returncode == -9
    assert not list(tmp_path.rglob("*.parquet"))


def test_a_failure_of_diamond_is_quoted(diamond, motif_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(aligner, "FLAGS", ("--no-such-flag",))
    with pytest.raises(InputError, match=r"DIAMOND failed.*no-such-flag"):
        run("diamond", motif_folder, tmp_path)


def test_without_diamond_the_advice_is_to_install_it(motif_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    lacking = [
        name for name in methods.names() if "diamond-aligner" in methods.find(name).missing()
    ]
    assert lacking == ["deepgoplus", "diamond", "ensemble", "identity", "tale-plus"]
    with pytest.raises(InputError, match="apt install diamond-aligner"):
        run("identity", motif_folder, tmp_path)


def test_training_files_that_name_proteins_differently_are_refused(motif_copy, tmp_path):
    (motif_copy / "train_terms.tsv").write_text("Q1\tGO:1000004\n")
    with pytest.raises(InputError, match="names like “Q1”, and the other like “P00000”"):
        run("diamond", motif_copy, tmp_path)


def test_cafa3_gives_the_reference_figures(diamond, shared_data, tmp_path):
    """Fmax of MFO, BPO and CCO for NK, then for LK, from the README of the data."""
    expected = {
        "diamond": [0.5262, 0.3761, 0.5459, 0.5528, 0.5668, 0.5754],
        "identity": [0.4295, 0.2899, 0.4351, 0.3966, 0.2913, 0.4317],
    }
    scorer, task = (
        Scorer.from_folder(shared_data / "cafa3"),
        task_for(shared_data / "cafa3", tmp_path),
    )
    for name, fmaxes in expected.items():
        prediction, ontology = methods.find(name).predict(task), task.files.ontology
        write_output(out := tmp_path / "out.tsv", prediction, ontology)
        whole, cut = (
            [row["fmax"] for row in scorer.evaluate(rows).metrics()]
            for rows in (prediction.annotations.to_frame(ontology), out)
        )
        assert whole == pytest.approx(fmaxes, abs=0.005)
        assert cut == pytest.approx(whole, abs=0.001)
