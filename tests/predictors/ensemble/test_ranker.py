import numpy as np
import polars as pl
import pytest

pytest.importorskip("torch")

from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import Annotations
from predictors.core.examples import examples_by_aspect
from predictors.ensemble import candidates, ranker
from predictors.ensemble.candidates import Candidates
from predictors.ensemble.frequencies import Frequencies, known_taxa
from predictors.ensemble.ranker import fit_ranker
from predictors.ensemble.resemblance import resemblance
from tests.predictors.support import task_for
from tests.predictors.synthetic import MFO

NO_TAXA = pl.DataFrame(schema={"protein": pl.String, "taxon": pl.String})


@pytest.fixture
def problem(motif_folder, tmp_path, monkeypatch):
    """The truth, and candidates from two parts: one mostly right, and one that guesses."""
    monkeypatch.setattr(ranker, "STEPS", 60)
    task = task_for(motif_folder, tmp_path)
    examples, ontology = examples_by_aspect(task)[MFO], task.files.ontology
    truth, random = examples.annotations, np.random.default_rng(0)
    owners, terms = np.repeat(np.arange(160), 13), np.tile(ontology.aspects[MFO], 160)
    guesses = Annotations.from_rows(truth.proteins, owners, terms, random.random(len(terms)))
    scores = 0.4 * candidates.scores_at(guesses, truth) + 0.3 * random.random(len(terms))
    informed = Annotations.from_rows(truth.proteins, owners, terms, scores)
    frequencies = Frequencies(examples, NO_TAXA, len(ontology))
    return truth, lambda: Candidates.of([guesses, informed], frequencies, NO_TAXA, ontology)


def test_it_learns_which_part_to_trust(problem):
    truth, found = problem[0], problem[1]()
    fitted, unseen = fit_ranker(found, truth, np.ones(160), lambda: None)
    is_true = candidates.scores_at(found.pairs, truth) > 0
    assert ((unseen > 0.5) == is_true).mean() > 0.98
    assert ((fitted(found) > 0.5) == is_true).mean() > 0.98


def test_a_proteins_own_terms_do_not_shape_its_validation_score(problem):
    truth, found = problem[0], problem[1]()
    positions = np.arange(160)
    positions[0] = next(n for n in positions if truth.sizes[n] != truth.sizes[0])
    before, after = (
        fit_ranker(found, known, np.ones(160), lambda: None)[1]
        for known in (truth, truth.take(positions))
    )
    is_first = found.pairs.owners == 0
    assert (before == after)[is_first].all() and (before != after)[~is_first].any()


def test_candidates_are_capped_and_keep_their_ancestors(problem, monkeypatch, motif_folder):
    monkeypatch.setattr(candidates, "MOST_CANDIDATES", 3)
    pairs = problem[1]().pairs
    ontology = task_for(motif_folder, motif_folder).files.ontology
    assert set(pairs.sizes) == set(candidates.propagate(pairs, ontology).sizes) == {3}


def test_terms_are_counted_within_each_species(motif_copy, tmp_path):
    (motif_copy / "train.fasta").write_text(">A OX=9606\nM\n>B OX=9606\nM\n>C OX=562\nM\n>D\nM\n")
    (motif_copy / "train_terms.tsv").write_text(
        "A\tGO:1000001\nB\tGO:1000002\nC\tGO:1000001\nD\tGO:1000001\n"
    )
    (motif_copy / "targets.fasta").write_text(
        ">T96060000001\nM\n>coli\nM\n>fly OX=7227\nM\n>nameless\nM\n"
    )
    (motif_copy / "taxa.tsv").write_text("coli\t562\n")
    task = task_for(motif_copy, tmp_path)
    ontology, (training, targets) = task.files.ontology, known_taxa(task.files)
    frequencies = Frequencies(examples_by_aspect(task)[MFO], training, len(ontology))
    assert frequencies.overall[ontology.terms.positions(["GO:1000001"])] == 3 / 4
    counts, sizes = frequencies.in_species(Names(task.files.target_sequences["protein"]), targets)
    assert sizes.tolist() == [2, 1, 0, 0]
    assert sorted(counts.to_frame(ontology).rows()) == [
        ("T96060000001", "GO:1000000", 2),
        ("T96060000001", "GO:1000001", 1),
        ("T96060000001", "GO:1000002", 1),
        ("coli", "GO:1000000", 1),
        ("coli", "GO:1000001", 1),
    ]


def test_little_studied_proteins_weigh_most_and_protein_binding_nothing(motif_copy, tmp_path):
    obo = motif_copy / "ontology.obo"
    obo.write_text(obo.read_text().replace("GO:1000012", "GO:0005515"))
    rows = ["P00000\tGO:1000004", "P00001\tGO:0005515", "P00001\tGO:2000004", "P00002\tGO:1000004"]
    rows += [f"P00002\tGO:200000{n}" for n in range(4, 9)]
    (motif_copy / "train_terms.tsv").write_text("\n".join(rows))
    task = task_for(motif_copy, tmp_path)
    assert resemblance(task.files, examples_by_aspect(task)[MFO]).tolist() == [1, 0, 0.5]
