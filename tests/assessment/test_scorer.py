import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from assessment.scorer import Scorer
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import PROTOCOLS
from tests import small
from tests.small import go

ROWS = [("T1", go(4), 0.35), ("T2", go(2), 0.35)]


def mfo(assessment, **options):
    return assessment.metrics(knowledge="NK", **options)[0]


@pytest.mark.parametrize(
    "table",
    [
        ROWS,
        pl.DataFrame(ROWS, orient="row"),
        pl.DataFrame(
            ROWS, {"target": pl.Categorical, "term": pl.String, "score": pl.Float32}, orient="row"
        ),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS, columns=["protein", "go_id", "score"])[["score", "go_id", "protein"]],
        dict(zip(["target", "term", "score"], zip(*ROWS, strict=True), strict=True)),
    ],
)
def test_any_kind_of_table(folder, table):
    row = mfo(Scorer.from_folder(folder).evaluate(table))
    assert (row["fmax"], row["tau"], row["coverage"]) == pytest.approx((small.POOR_FMAX, 0.35, 0.4))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_a_matrix_keeps_its_decimals(folder, dtype):
    scores = np.array([[0.35, 0], [0, 0.35], [1, 1]], dtype)
    row = mfo(Scorer.from_folder(folder).evaluate_matrix(scores, ["T1", "T2", "X"], [go(4), go(2)]))
    assert (row["fmax"], row["tau"]) == pytest.approx((small.POOR_FMAX, 0.35))


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ([[2.0]], "sigmoid"),
        ([[np.nan]], "between 0 and 1"),
        ([0.5], "shape"),
        (sparse.csr_array([[-1.0]]), "-1.0 of T1"),
    ],
)
def test_a_bad_matrix_is_refused(folder, scores, cause):
    with pytest.raises(InputError, match=cause):
        Scorer.from_folder(folder).evaluate_matrix(scores, ["T1"], [go(4)])


@pytest.mark.parametrize("kind", ["bfloat16", "gradient", "sparse"])
def test_a_tensor_of_any_kind(torch, folder, kind):
    scores = torch.tensor([[0.35, 0], [0, 0.35]], requires_grad=True)
    scores = {"bfloat16": scores.bfloat16(), "gradient": scores, "sparse": scores.to_sparse()}[kind]
    row = mfo(Scorer.from_folder(folder).evaluate_matrix(scores, ["T1", "T2"], [go(4), go(2)]))
    assert (row["fmax"], row["tau"]) == pytest.approx((small.POOR_FMAX, 0.35))


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("terms", [[2, 13, 3, 4, 14, 77], [93, 12, 3, 4, 2, 1]])
@pytest.mark.parametrize("cap", [None, 2])
def test_a_matrix_and_its_batches_give_what_its_rows_give(folder, kind, terms, cap):
    scorer = Scorer.from_folder(folder, protocol=PROTOCOLS["lafa"].changed({"term_cap": cap}))
    proteins, terms = ["T5", "X", "T1", "T6", "T2", "T3"], list(map(go, terms))
    scores = np.random.default_rng(0).uniform(-0.5, 1, (6, 6)).clip(0).round(2)
    rows = [(p, t, scores[i, j]) for i, p in enumerate(proteins) for j, t in enumerate(terms)]
    asked = {"all_metrics": True, "bootstrap": 20}
    expected = list(map(pytest.approx, scorer.evaluate(rows).metrics(**asked)))
    whole = scorer.evaluate_matrix(kind(given := scores.copy()), proteins, terms)
    given[:] = 0
    assert whole.metrics(**asked) == expected
    first = scorer.accumulator(terms, keep_scores=True)
    first.add(kind(1 - scores), proteins)
    assert first.finish().metrics() != scorer.evaluate(rows).metrics()
    second = pickle.loads(pickle.dumps(scorer)).accumulator(terms, keep_scores=True)
    first.add(kind(1 - scores[:1]), proteins[:1])  # replaced below
    for accumulator, batch in ((first, slice(1, 2)), (second, slice(0, 1)), (second, slice(2, 6))):
        accumulator.add(kind(scores[batch]), proteins[batch])
    first.merge(pickle.loads(pickle.dumps(second)))
    assert first.finish().metrics(**asked) == expected


def test_an_accumulator_keeps_no_scores_unless_asked(folder):
    accumulator = Scorer.from_folder(folder).accumulator([go(4), go(2)])
    accumulator.add([[0.35, 0], [0, 0.35], [0, 0.1]], ["T1", "T2", "T2"])
    assessment = accumulator.finish()
    [row] = assessment.metrics(aspect="mfo", knowledge="NK")
    assert (row["fmax"], row["protocol"]) == (pytest.approx(small.POOR_FMAX), "cafa3")
    with pytest.raises(InputError, match="keep_scores=True"):
        assessment.metrics(all_metrics=True)
    with pytest.raises(InputError, match="None of the matrix's targets"):
        accumulator.finish()


def test_truth_and_weights_may_be_in_memory(folder):
    scorer = Scorer(folder / "ontology.obo", [("T1", go(4))], ia={go(2): 1.0, go(4): 2.0})
    [row] = scorer.evaluate([("T1", go(2), 0.5)]).metrics()
    assert (row["smin"], row["wfmax"], row["nsmin"]) == pytest.approx((2, 0.5, 2 / 3))


def test_without_weights_there_is_no_weighted_metric(folder):
    row = Scorer(folder / "ontology.obo", folder / "truth.tsv").evaluate(ROWS).metrics()[0]
    assert (row["smin"], row["wfmax"]) == (None, None)


def test_an_aspect_without_predictions(folder):
    assessment = Scorer.from_folder(folder).evaluate(ROWS)
    full, partial = (
        assessment.metrics(knowledge="NK", mode=m, overall=True) for m in ("full", "partial")
    )
    assert [row["fmax"] for row in full] == pytest.approx([small.POOR_FMAX, 0, small.POOR_FMAX / 2])
    assert [row["fmax"] for row in partial] == [pytest.approx(0.5), None, None]


def test_curves_hold_every_threshold(folder):
    curves = Scorer.from_folder(folder).evaluate(ROWS).curves(knowledge="NK")
    curve = curves.filter(aspect="molecular_function", metric="fmax").select("tau", "x", "y")
    assert len(curve) == 100
    assert curve.rows()[34:36] == [(0.35, 0.2, 0.5), (0.36, 0, 0)]


def test_hpo_has_one_aspect_from_its_default_namespace(tmp_path):
    (tmp_path / "hp.obo").write_text(
        "format-version: 1.2\ndefault-namespace: human_phenotype\nontology: hp.obo\n\n"
        "[Term]\nid: HP:0000001\nname: All\n\n"
        '[Term]\nid: HP:0000118\nis_a: HP:0000001 {source="x"} ! All\n\n'
        "[Term]\nid: HP:0000152\nis_a: HP:0000118\n"
    )
    scorer = Scorer(tmp_path / "hp.obo", [("G1", "HP:0000152")])
    [row] = scorer.evaluate([("G1", "HP:0000118", 1.0)]).metrics()
    assert (row["aspect"], row["fmax"]) == ("human_phenotype", pytest.approx(2 / 3))


def test_the_manuals_examples_run(torch, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    small.write(tmp_path / "challenge")
    small.write(tmp_path, {"mine.tsv": small.PERFECT, "theirs.tsv": small.POOR})
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["assessment"].metrics()[0]["fmax"] == 1
