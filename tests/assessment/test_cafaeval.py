"""`cafa eval` beside the real cafaeval and its fork, which are installed from PyPI."""

import json
import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from assessment.cafaeval import cafa_eval, write_results
from benchmarks import rivals
from cafa_site.cli import main
from tests import small
from tests.conftest import require
from tests.predictors.synthetic import ASPECTS, term_id, write_challenge
from tests.small import go

TERMS, PROTEINS = 40, 60
FLAGS = ["-ia ia.tsv", "-no_orphans", "-norm pred", "-norm gt", "-prop fill", "-th_step 0.005"]
FLAGS += ["-th_step 0.15", "-max_terms 12", "-threads 2", "-log_level error"]
FORKS_FLAGS = ["-known known.tsv", "-toi toi.txt"]
# One process for all their runs, which spares importing pandas each time.
THEIR_RUNS = """
import json, sys
from cafaeval.__main__ import command_line
for arguments in json.load(sys.stdin):
    sys.argv[1:] = arguments
    command_line()
"""


def write_inputs(folder):
    """Off the thresholds, and clear of the other differences that the manual lists."""
    write_challenge(folder, 1, 0, TERMS)
    random, leaves, rows = np.random.default_rng(0), range(14, TERMS), {"truth": [], "known": []}
    runs = {"runs/a.tsv": [], "runs/lab/new/b.txt": []}
    for protein in (f"T{n}" for n in range(PROTEINS)):
        for aspect in ASPECTS[:2]:
            true, known, other = (term_id(aspect, n) for n in random.choice(leaves, 3, False))
            rows["truth"] += [(protein, true), (protein, other)]
            rows["known"].append((protein, known))
            for run in runs.values():
                guesses = {term_id(aspect, n) for n in random.choice(TERMS, 11)} | {true}
                if random.random() < 0.9:
                    run += [
                        (protein, t, (random.integers(2, 199) + 0.5) / 200) for t in sorted(guesses)
                    ]
    terms = {term_id(aspect, n): n for aspect in ASPECTS for n in range(TERMS)}
    rows["ia"] = [(term, bool(n) * round(random.uniform(0.1, 4), 6)) for term, n in terms.items()]
    files = {f"{name}.tsv": table for name, table in rows.items()} | runs
    toi = "".join(f"{term}\n" for term, n in terms.items() if n in leaves or n % 2)
    small.write(folder, {name: small.table(t) for name, t in files.items()} | {"toi.txt": toi})


def read(path):
    return pd.read_csv(path, sep="\t", index_col=[0, 1, 2]).sort_index()


@pytest.mark.slow
@pytest.mark.parametrize("rival", rivals.REQUIREMENTS)
def test_every_file_agrees_for_each_flag_and_pair_of_flags(rival, tmp_path, monkeypatch):
    package = rivals.WORK / f"{rival}-alone"
    if not package.exists():
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", package]
        require(not subprocess.run([*install, rivals.REQUIREMENTS[rival]]).returncode, rival)
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    flags = FLAGS + FORKS_FLAGS * (rival == "protea")
    pairs = (p for p in combinations(flags, 2) if p[0].split()[0] != p[1].split()[0])
    cases = ["", *flags, *map(" ".join, pairs)]
    lines = [
        f"ontology.obo runs truth.tsv -threads 1 -log_level warning {case}".split()
        for case in cases
    ]
    subprocess.run(
        [sys.executable, "-c", THEIR_RUNS],
        input=json.dumps([[*line, "-out_dir", f"theirs/{n}"] for n, line in enumerate(lines)]),
        env=os.environ | {"PYTHONPATH": str(package), "CAFAEVAL_SPARSE": "0"},
        text=True,
        check=True,
    )
    for number, (case, line) in enumerate(zip(cases, lines, strict=True)):
        ours, theirs = (tmp_path / side / str(number) for side in ("ours", "theirs"))
        assert CliRunner().invoke(main, ["eval", *line, "-out_dir", ours]).exit_code == 0
        assert sorted(p.name for p in ours.iterdir()) == sorted(p.name for p in theirs.iterdir())
        every, unit = read(theirs / "evaluation_all.tsv"), last_digit(ours)
        assert unit == last_digit(theirs)
        for path in theirs.iterdir():
            found, expected = read(ours / path.name), read(path)
            if (metric := path.stem.partition("best_")[2]) and not found.index.equals(
                expected.index
            ):
                # They take the lowest of tied thresholds, and choose S without its weights.
                column = "s_w" if metric == "s" and "-ia" in case else metric
                best = every[column].groupby(level=[0, 1]).agg("min" if metric == "s" else "max")
                assert every.loc[found.index, column].tolist() == best.tolist(), (case, metric)
                expected = every.loc[found.index].assign(cov_max=expected["cov_max"].to_numpy())
            pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1.001 * unit, obj=case)


def last_digit(folder):
    last = (folder / "evaluation_all.tsv").read_text().split()[-1]
    return 10 ** -len(last.partition(".")[2])


@pytest.fixture
def evaluate(folder, monkeypatch):
    monkeypatch.chdir(folder)

    def evaluate(*flags, **runs):
        small.write(folder, {f"runs/{name}": text for name, text in runs.items()})
        return CliRunner().invoke(main, ["eval", "ontology.obo", "runs", "truth.tsv", *flags])

    return evaluate


def best(metric="f"):
    table = pd.read_csv(f"results/evaluation_best_{metric}.tsv", sep="\t", index_col=[0, 1])
    return table.loc["a", "molecular_function"], table.loc["a", "biological_process"]


def test_thresholds_are_exact_and_an_aspect_without_predictions_scores_zero(evaluate):
    assert (
        evaluate("-no_orphans", a=small.table([("T1", 4, 0.35), ("T2", 3, 0.001)])).exit_code == 0
    )
    mfo, bpo = best()
    assert (mfo.tau, mfo.f, mfo["cov"], mfo.cov_max) == (0.35, 0.286, 0.167, 0.333)
    assert (bpo.f, bpo.cov_max) == (0, 0)


def test_the_cap_keeps_the_highest_scores_and_there_is_a_threshold_1(evaluate):
    evaluate("-no_orphans", "-max_terms", "1", a=small.table([("T1", 3, 0.5), ("T1", 91, 1)]))
    assert (best()[0].tau, best()[0].pr) == (1, 1)


def test_the_best_s_is_weighted_and_may_predict_nothing(evaluate, folder):
    (folder / "ia.tsv").write_text(f"{go(2)}\t0.1\n{go(3)}\t9\n")
    evaluate("-ia", "ia.tsv", a=small.table([("T1", 4, 0.5), ("T1", 3, 0.5)]))
    assert (best("s")[0].tau, best("s")[0].mi_w) == (1, 0)


def test_python_gives_the_frames_and_writes_the_files_of_the_command(evaluate, folder):
    evaluate(a=small.POOR, b=small.PERFECT)
    frame, bests = cafa_eval("ontology.obo", "runs", "truth.tsv")
    assert frame.index.names == ["filename", "ns", "tau"] and list(bests) == ["f", "s", "f_micro"]
    assert bests["f"].loc["b", "f"].tolist() == [1, 1]
    write_results(frame, bests, out_dir="again")
    for path in (folder / "results").iterdir():
        assert (folder / "again" / path.name).read_text() == path.read_text()


def test_a_file_with_nothing_to_score_is_passed_over_aloud(evaluate, caplog):
    runs = {"a": small.POOR, "empty": "", "other": f"X\t{go(2)}\t1\n", ".old/a": small.POOR}
    assert evaluate(**runs).exit_code == 0
    assert "empty was not evaluated" in caplog.text and "other was not evaluated" in caplog.text
    assert set(pd.read_csv("results/evaluation_all.tsv", sep="\t")["filename"]) == {"a"}


@pytest.mark.parametrize(
    ("flags", "runs", "message"),
    [
        ([], {"a": small.POOR + "T3\tGO:0000002\thigh\n"}, "line 3"),
        ([], {"a/b": small.POOR, "a_b": small.POOR}, "would both be called a_b"),
        ([], {"a": ""}, "No file in runs"),
        (["-th_step", "0"], {"a": small.POOR}, "between 0 and 1"),
        (["-th_step", "nan"], {"a": small.POOR}, "between 0 and 1"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(evaluate, folder, flags, runs, message):
    assert message in evaluate(*flags, **runs).stderr
    assert not (folder / "results").exists()
