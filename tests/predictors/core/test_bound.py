import numpy as np
import pytest

from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.cap import within_cap
from assessment.scoring.terms.ontology import Ontology, Term
from assessment.scoring.terms.propagation import propagate
from predictors.core import bound
from predictors.core.bound import bounded

PROTEINS, TERMS = Names(f"T{n}" for n in range(40)), 60


def random_case(seed):
    """Few or many rows, with many ties, gaps, and parents that score below their children."""
    random = np.random.default_rng(seed)
    ontology = Ontology.from_terms(
        Term(
            f"{aspect}:{n}", aspect, [f"{aspect}:{p}" for p in random.integers(n or 1, size=2)][:n]
        )
        for aspect in "ABC"
        for n in range(TERMS // 3)
    )
    owners, terms = np.nonzero(random.random((40, TERMS)) < random.random((40, 1)))
    scores = random.integers(1, 6, len(terms)) / 5
    return ontology, Annotations.from_rows(PROTEINS, owners, terms, scores)


def matrix(rows):
    scores = np.zeros((len(rows), TERMS))
    scores[rows.owners, rows.terms[rows.rows]] = rows.scores[rows.rows]
    return scores


@pytest.fixture(autouse=True)
def small_bound(monkeypatch):
    monkeypatch.setattr(bound, "MOST_ROWS", 24)
    monkeypatch.setattr(bound, "PROTOCOL_CAP", 3)
    monkeypatch.setattr(bound, "ALWAYS_KEPT", 2)


@pytest.mark.parametrize("rule", ["max", "fill"])
@pytest.mark.parametrize("seed", range(4))
def test_no_score_rises_and_none_above_the_cut_changes(seed, rule):
    ontology, whole = random_case(seed)
    cut = bounded(whole, ontology)
    assert cut.sizes.max() == 24 < whole.sizes.max()
    given, kept = matrix(whole), matrix(cut)
    assert ((kept == given) | (kept == 0)).all()
    assert (kept == given)[whole.sizes <= 24].all()

    before, after = (matrix(propagate(rows, ontology, rule)) for rows in (whole, cut))
    assert (after <= before).all()
    worth = matrix(propagate(whole, ontology))
    read = matrix(propagate(whole.where(within_cap(whole, ontology, 3)), ontology))
    lowest_kept = np.where((kept > 0) & (read == 0), worth, 1).min(axis=1, keepdims=True)
    assert (after == before)[(before > lowest_kept) | (cut.sizes < 24)[:, None]].all()


@pytest.mark.parametrize("seed", range(4))
def test_a_protocols_cap_reads_the_same_rows(seed):
    ontology, scattered = random_case(seed)
    whole = propagate(scattered, ontology)
    before, after = (
        matrix(rows.where(within_cap(rows, ontology, 3)))
        for rows in (whole, bounded(whole, ontology))
    )
    assert (before == after).all()


def test_equal_scores_along_a_lineage_cost_one_row():
    lineage = (Term(f"A:{n:02d}", "A", [f"A:{n - 1:02d}"]) for n in range(TERMS))
    ontology, terms = Ontology.from_terms(lineage), np.arange(TERMS)
    whole = Annotations.from_rows(Names(["T"]), np.zeros_like(terms), terms, np.full(TERMS, 0.4))
    kept = bounded(whole, ontology).to_frame(ontology)["term"]
    assert set(kept) == {"A:00", "A:01", "A:02", "A:59"}  # what the cap reads, and the leaf


@pytest.mark.parametrize("rule", ["max", "fill"])
@pytest.mark.parametrize("seed", range(4))
def test_no_high_score_changes_however_many_there_are(seed, rule, monkeypatch):
    monkeypatch.setattr(bound, "ALWAYS_KEPT", 0.4)
    ontology, whole = random_case(seed)
    cut = bounded(whole, ontology)
    assert cut.sizes.max() > 24
    before, after = (matrix(propagate(rows, ontology, rule)) for rows in (whole, cut))
    assert (after <= before).all()
    assert (after == before)[before >= 0.4].all()
