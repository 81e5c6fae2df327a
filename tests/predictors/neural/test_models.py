import json
from dataclasses import dataclass
from pathlib import Path

import pytest

pytest.importorskip("torch")

import torch
from safetensors import safe_open

from assessment.scorer import Scorer
from assessment.scoring.errors import InputError
from predictors.neural.baseline import predict_by_network
from predictors.neural.sequences import ALPHABET_SIZE, PADDING
from predictors.neural.settings import Architecture, Settings
from tests.predictors.support import run, task_for
from tests.predictors.synthetic import BPO, CCO, MFO, write_challenge


def test_tale_learns_motifs_that_naive_cannot(tmp_path):
    folder = write_challenge(tmp_path / "challenge", 1500, 200, 50)
    scorer = Scorer.from_folder(folder)

    def fmax(method):
        _, scores = run(method, folder, tmp_path)
        if method == "naive":
            targets = scorer.benchmark.proteins.to_list()
            scores = {(t, term): score for (_, term), score in scores.items() for t in targets}
        rows = scorer.evaluate([(*pair, score) for pair, score in scores.items()]).metrics()
        return next(row["fmax"] for row in rows if row["aspect"] == MFO)

    assert fmax("tale") > fmax("naive") + 0.1


def test_every_target_is_predicted_however_it_is_written(motif_copy, tmp_path):
    plain = "MKVLAAGIVGLCWHHPQRSTDENYF"
    (motif_copy / "targets.fasta").write_text(
        f">plain\n{plain}\n>sp|Q1|LOW_HUMAN A description OX=9606\n{plain.lower()}*\n"
        f">odd\nXUBZJO\n>unknown\nXXXX\n>one\nM\n>long\n{plain * 200}\n>tail\n{plain * 199}WWWWWW\n"
    )
    _, scores = run("tale", motif_copy, tmp_path, aspects=())

    def of(target):
        return {term: score for (name, term), score in scores.items() if name == target}

    for target in ("plain", "Q1", "odd", "unknown", "one", "long", "tail"):
        assert {term[3] for term in of(target)} == {"1", "2", "3"}
    assert of("Q1") == pytest.approx(of("plain"), abs=2e-5)
    assert of("tail") != of("long")
    assert all(0.001 <= score <= 1 for score in scores.values())


def test_a_model_file_is_enough_even_with_a_newer_ontology(motif_copy, tmp_path):
    _, trained = run("tale", motif_copy, tmp_path / "work")
    path = tmp_path / "elsewhere" / "tale" / "mfo.safetensors"
    path.parent.mkdir(parents=True)
    (tmp_path / "work" / "tale" / "mfo.safetensors").rename(path)
    with safe_open(path, "pt") as file:
        facts = json.loads(file.metadata()["facts"])
    assert facts["settings"]["layers"] == 1 and len(facts["vocabulary"]["terms"]) == 13

    for name in ("train.fasta", "train_terms.tsv"):
        (motif_copy / name).unlink()
    obo = (motif_copy / "ontology.obo").read_text().replace("GO:1000011", "GO:1000098")
    obo = obo.replace("id: GO:1000012", "id: GO:1000099\nalt_id: GO:1000012")
    (motif_copy / "ontology.obo").write_text(obo)
    prediction, applied = run(
        "tale", motif_copy, path.parents[1], profile=None, aspects=(), is_saved_model=True
    )
    assert prediction.variant == "tiny"
    assert applied == {
        (target, term.replace("GO:1000012", "GO:1000099")): score
        for (target, term), score in trained.items()
        if term != "GO:1000011"
    }


def test_a_pickle_is_refused_unopened(motif_folder, tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "opened",)

    (tmp_path / "tale").mkdir()
    torch.save(Marker(), tmp_path / "tale" / "mfo.safetensors")
    with pytest.raises(InputError, match="is damaged, or is not a checkpoint"):
        run("tale", motif_folder, tmp_path, is_saved_model=True)
    assert not (tmp_path / "opened").exists()


def test_an_aspect_does_not_depend_on_which_others_run(motif_folder, tmp_path):
    _, alone = run("tale", motif_folder, tmp_path / "a", aspects=(CCO,))
    _, together = run("tale", motif_folder, tmp_path / "b", aspects=(BPO, CCO))
    assert alone.items() < together.items()


def test_another_architecture_needs_only_settings_that_build_a_network(motif_folder, tmp_path):
    @dataclass(frozen=True)
    class Composition(Settings):
        def network(self, vocabulary):
            return torch.nn.EmbeddingBag(ALPHABET_SIZE, len(vocabulary), padding_idx=PADDING)

    architecture = Architecture("composition", "Composition", {"small": Composition(epochs=1)})
    task = task_for(motif_folder, tmp_path, aspects=(MFO,), profile="small")
    assert predict_by_network(task, architecture).annotations.sizes.tolist() == [13] * 20
    assert (tmp_path / "composition" / "mfo.safetensors").exists()
