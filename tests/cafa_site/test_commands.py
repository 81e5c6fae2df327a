import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from cafa_site.cli import main
from tests import small


@pytest.fixture
def cafa(folder, monkeypatch):
    small.write(folder, {"runs/poor.tsv": small.POOR, "runs/perfect.tsv": small.PERFECT})
    monkeypatch.chdir(folder)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_score_prints_one_object_per_method_and_aspect(cafa):
    rows = json.loads(cafa("score ontology.obo runs truth.tsv --json").stdout)
    assert [(row["method"], row["aspect"][:3], row["proteins"]) for row in rows] == [
        ("perfect", "mol", 6),
        ("perfect", "bio", 3),
        ("poor", "mol", 6),
        ("poor", "bio", 3),
    ]
    assert (rows[2]["fmax"], rows[2]["tau"], rows[2]["mode"]) == (pytest.approx(0.25), 0.8, "full")


def test_score_takes_groups_and_weights_from_a_folder(cafa):
    line = "score . runs/poor.tsv --knowledge NK --bootstrap 100 --all-metrics --json"
    row = json.loads(cafa(line).stdout)[0]
    assert row["fmax"] == pytest.approx(small.POOR_FMAX)
    assert row["smin_low"] < row["smin"] < row["smin_high"]
    assert 0 < row["auprc"] < 1


def test_score_writes_curves(cafa, folder):
    assert "MFO NK" in cafa("score . runs/poor.tsv --curves curves.tsv").stdout
    assert (
        "poor\tmolecular_function\tNK\tfmax\t0.8\t0.2\t0.5\tcafa3\n"
        in (folder / "curves.tsv").read_text()
    )


def test_compare_favours_the_better_side(cafa):
    line = (
        "compare . runs/perfect.tsv runs/poor.tsv --aspect mfo --knowledge NK --metric smin --json"
    )
    [row] = json.loads(cafa(line).stdout)
    assert row["margin"] > 0 == row["losses"]


def test_validate_reports_what_was_read(cafa):
    [report] = json.loads(cafa("validate ontology.obo runs/poor.tsv --json").stdout)
    assert (report["rows_read"], report["rows_kept"]) == (2, 2)
    assert "MFO 2, BPO 0 of 7" in cafa("validate . runs/poor.tsv").stdout


@pytest.mark.parametrize(
    "line", ["score . {}", "validate . {}", "compare . {0} {0} --bootstrap 10"]
)
def test_columns_settle_an_ambiguous_file(cafa, folder, line):
    clean = cafa(line := line.format("runs/poor.tsv") + " --json")
    small.write(folder, {"runs/poor.tsv": small.POOR.replace("\t0.8", "\t0.1\t0.8")})
    assert "“score=3” or “score=4”" in cafa(line).stderr
    chosen = cafa(f"{line} --columns score=4").stdout
    assert re.sub('"layout": .*', "", chosen) == re.sub('"layout": .*', "", clean.stdout) != ""


def test_the_commands_take_a_published_layout(cafa, folder):
    layout = {
        "cafa3/groundtruth/leafonly_MFO.txt": small.table(small.TRUTH[:5]),
        "cafa3/lists/mfo_all_type1.txt": "\n".join(small.TARGETS[:5]),
    }
    small.write(folder, layout)
    assert "give it with --ontology" in cafa("score cafa3 runs/poor.tsv").stderr
    [row] = json.loads(cafa("score cafa3 runs/poor.tsv --ontology ontology.obo --json").stdout)
    assert (row["knowledge"], row["fmax"]) == ("NK", pytest.approx(small.POOR_FMAX))
    assert (
        "MFO 2, BPO 0 of 5" in cafa("validate cafa3 runs/poor.tsv --ontology ontology.obo").stdout
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("score ontology.obo runs", "TRUTH must be given"),
        ("score truth.tsv runs truth.tsv", "Is it an OBO file?"),
        ("score . truth.tsv", "line 1: the row has no score"),
        ("score . runs --species dog", "no species 'dog'"),
        ("score . runs --set step=0.3", "step must divide 1"),
        ("score . runs --curves nowhere/curves.tsv", "No such file"),
        ("compare . runs runs --metric auprc", "cannot be compared"),
    ],
)
def test_bad_input_gets_a_message(cafa, line, cause):
    result = cafa(line)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_scoring_loads_neither_django_nor_torch(cafa):
    command = [sys.executable, "-X", "importtime", "-m", "cafa_site", "score", ".", "runs"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in loaded
    assert not loaded & {"django", "torch"}
