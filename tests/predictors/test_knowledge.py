import shutil

import pytest

from assessment.scorer import Scorer
from assessment.scoring.errors import InputError
from predictors import methods
from tests import small
from tests.predictors.support import run, task_for
from tests.releases import gaf, row
from tests.small import go, table

ID_MAP = {"id_map.tsv": "T1\tQ1\nT2\tP2\nT2\tQ2\n"}
STRING = {
    "network.tsv": "protein1 protein2 experimental combined_score\n"
    + "".join(f"9606.E{a} 9606.E{b} 0 {w}\n" for a, b, w in ("Q13", "1Q3", "Q31", "3Q1")),
    "aliases.tsv": "#string_protein_id\talias\tsource\n9606.EQ\tQ1\tUniProt_AC\n"
    "9606.E1\tP1\tBLAST_UniProt_AC Ensembl_UniProt_AC\n9606.E3\tP3\tUniProt_AC\n"
    "9606.E3\tP4\tEnsembl_HGNC symbol\n",
}


def scores(method, folder, files, **options):
    return run(method, small.write(folder, ID_MAP | files), folder, **options)[1]


def test_electronic_takes_neither_experimental_nor_negated_rows_nor_nd(folder):
    rows = [row("Q1", 4, evidence="IEA"), row("Q1", 13, evidence="IBA"), row("Q1", 3)]
    rows += [row("T3", 2, evidence="ISS"), row("T4", 1, evidence="ND")]
    rows += [row("T5", 3, evidence="IEA", qualifier="NOT|enables"), row("P1", 3, evidence="IEA")]
    files = {"electronic.tsv": gaf(*rows)}
    assert scores("electronic", folder, files) == {
        ("T1", go(4)): 1,
        ("T1", go(13)): 1,
        ("T3", go(2)): 1,
    }
    assert scores("electronic", folder, files, aspects=["biological_process"]) == {
        ("T1", go(13)): 1
    }


@pytest.mark.parametrize(
    "files",
    [
        {"network.tsv": "Q1\tP1\t3\nP3\tQ1\t1\nP1\tQ1\t2\nQ1\tT7\t9\nQ1\tP4\t0\n"},
        {"network.tsv": '\ufeffProtein A;Protein B;Score\r\n"Q1";"P1";0,75\r\nP3;Q1;0,25\r\n'},
        {"network.tsv": "source,target,weight\nsp|P1|A_HUMAN,Q1,3\nQ1,sp|P3|B_HUMAN,1\n"},
        STRING,
    ],
)
def test_partners_that_are_annotated_in_the_aspect_share_by_weight(folder, files):
    shares = {1: 1, 2: 0.75, 4: 0.75, 3: 0.25, 11: 1, 12: 1, 13: 1}
    assert scores("network", folder, files) == {("T1", go(n)): s for n, s in shares.items()}


def test_a_protein_is_not_its_own_partner_under_any_accession(folder):
    found = scores("network", folder, {"network.tsv": "P2\tP2\nQ2\tP2\nP2\tP3\nQ2\tP3\n"})
    assert found == {("T2", go(1)): 1, ("T2", go(3)): 1}


@pytest.mark.parametrize(
    ("method", "files", "message"),
    [
        ("network", {}, "has no network.tsv"),
        ("network", {"network.tsv": STRING["network.tsv"]}, "also give its aliases file"),
        ("network", {"network.tsv": "Q1\tP1\t1\nQ1\tP2\t-1\n"}, "line 2: “-1” is not a weight"),
        ("electronic", {"electronic.tsv": table([("X9", 2)])}, "add id_map.tsv"),
    ],
)
def test_a_source_that_cannot_be_used_is_refused(folder, method, files, message):
    with pytest.raises(InputError, match=message):
        scores(method, folder, files)


def test_cafa3_gives_the_reference_figures(shared_data, tmp_path):
    """Fmax of MFO, BPO and CCO for NK, then for LK, from the README of the data."""
    expected = {
        ("electronic", "all"): [0.4359, 0.3243, 0.5070, 0.5357, 0.5488, 0.4717],
        ("network", 9606): [0.1966, 0.1984, 0.3228, 0.3006, 0.1813, 0.5165],
    }
    for name in ("cafa3", "cafa3-extra"):
        shutil.copytree(shared_data / name, tmp_path, dirs_exist_ok=True)
    scorer, task = Scorer.from_folder(tmp_path), task_for(tmp_path, tmp_path)
    for (name, species), fmaxes in expected.items():
        rows = methods.find(name).predict(task).annotations.to_frame(task.files.ontology)
        found = [row["fmax"] for row in scorer.evaluate(rows).metrics(species=species)]
        assert found == pytest.approx(fmaxes, abs=0.003)
