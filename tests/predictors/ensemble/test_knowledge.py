import pytest

pytest.importorskip("torch")

from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import Annotations
from predictors.core.examples import examples_by_aspect
from predictors.core.validation import Split
from predictors.ensemble import knowledge
from tests import small
from tests.predictors.support import task_for
from tests.predictors.synthetic import MFO

PROTEINS = [f"P{n:05d}" for n in range(160)]
LABELS = {protein: 4 + n % 3 for n, protein in enumerate(PROTEINS)}


def split_of(folder, labels=LABELS, **files):
    """A protein's BPO term tells its MFO term, and so do its two partners."""
    rows = [f"{p}\tGO:100000{labels[p]}\n{p}\tGO:200000{LABELS[p]}\n" for p in PROTEINS]
    links = [f"{a}\t{b}\n{a}\t{a}\n" for a, b in zip(PROTEINS, PROTEINS[3:], strict=False)]
    own = {"train_terms.tsv": "".join(rows) + "Q1\tGO:2000005\n", "network.tsv": "".join(links)}
    own |= {"id_map.tsv": "T00000\tQ1\n"} | {f"{role}.tsv": text for role, text in files.items()}
    task = task_for(small.write(folder, own), folder)
    return task.files, Split.of(task.files, examples_by_aspect(task)[MFO], 0.3)


@pytest.mark.parametrize("source", [knowledge.network_source, knowledge.other_aspects_source])
def test_no_validation_proteins_labels_shape_the_validation_scores(motif_copy, source):
    files, split = split_of(motif_copy)
    before = source(files, split).validation.to_frame(files.ontology)
    assert {t for _, t, s in before.rows() if s > 0.5} >= {"GO:1000004", "GO:1000005"}
    changed = LABELS | dict.fromkeys(split.validation.proteins.to_list(), 9)
    assert source(*split_of(motif_copy, changed)).validation.to_frame(files.ontology).equals(before)


def test_a_targets_terms_in_another_aspect_are_found_by_its_accession(motif_copy):
    files, split = split_of(motif_copy)
    source = knowledge.other_aspects_source(files, split)
    found = source.predict(files.target_sequences, None).to_frame(files.ontology)
    assert set(found.rows()) == {("T00000", f"GO:100000{n}", 1) for n in (0, 1, 5)}
    assert (source.validation.sizes > 0).mean() == 0.5


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        (dict.fromkeys(PROTEINS, 4), True),
        (LABELS, False),  # their own labels
        (dict.fromkeys(PROTEINS[:30], 4), False),  # too few
    ],
)
def test_trust_in_electronic_terms_is_learned_only_from_a_fair_file(motif_copy, terms, expected):
    text = "".join(f"{protein}\tGO:100000{term}\n" for protein, term in terms.items())
    assert knowledge.can_learn_from_electronic(*split_of(motif_copy, electronic=text)) == expected


def test_the_fixed_weight_spares_a_target_without_electronic_terms():
    proteins = Names(["A", "B"])
    ranked = Annotations.from_rows(proteins, [0, 1], [5, 5], [0.6, 0.6])
    mixed = knowledge.with_fixed_weight(ranked, Annotations.from_rows(proteins, [0], [7]))
    assert mixed.scores[mixed.rows].tolist() == pytest.approx([0.51, 0.15, 0.6])
