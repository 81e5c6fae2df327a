"""Time `cafa eval` and `evaluate_matrix` beside what they replace, and size the differences.

python -m benchmarks.switching CAFA3_FOLDER [--only folders|matrix|differences]
"""

import shutil
import sys
import tempfile
from pathlib import Path

import click
import numpy as np
import polars as pl

from assessment.scoring.terms.aspects import aspect_label
from assessment.scoring.terms.propagation import propagate
from benchmarks import rivals
from benchmarks.timing import CAFA, timed
from benchmarks.workloads import Workload, Workloads
from cafa_site.cli.options import FOLDER
from cafa_site.cli.output import print_table

PROTEINS, TERMS = 10_000, 5000
_LOAD = """
import sys, time, numpy as np
saved = np.load(sys.argv[1])
scores, proteins, terms = saved["scores"], saved["proteins"].tolist(), saved["terms"].tolist()
"""
# Each writes the seconds of its scoring alone to the last of its arguments.
_OURS = f"""{_LOAD}
from assessment.scorer import Scorer
scorer = Scorer(sys.argv[2], sys.argv[3], ia=sys.argv[4])
scorer.evaluate_matrix(scores[:9], proteins[:9], terms).metrics()
start = time.perf_counter()
scorer.evaluate_matrix(scores, proteins, terms).metrics()
open(sys.argv[-1], "w").write(str(time.perf_counter() - start))
"""
# Fmax alone, as most notebooks compute it: without propagation, and over all aspects at once.
_SCIKIT_LEARN = f"""{_LOAD}
from sklearn.metrics import precision_recall_fscore_support
labels, start = saved["labels"], time.perf_counter()
for tau in np.arange(1, {{count}} + 1) / {{count}}:
    precision_recall_fscore_support(labels, scores >= tau, average="samples", zero_division=np.nan)
open(sys.argv[-1], "w").write(str((time.perf_counter() - start) * 100 / {{count}}))
""".format(count=5)


def _commands(
    inputs: Workloads, runs: Path, truth: Path, *flags: object
) -> dict[str, list[object]]:
    """Each writes to the folder of its name, beside `runs`."""
    programs: dict[str, list[object]] = {"cafa eval": [CAFA, "eval"]}
    programs |= {rival: [rivals.program(rival)] for rival in rivals.REQUIREMENTS}
    given = [inputs.ontology, runs, truth, "-ia", inputs.ia, "-threads", 0, *flags]
    return {name: [*p, *given, "-out_dir", runs.with_name(name)] for name, p in programs.items()}


def _folder_of(work: Path, workload: Workload, files: int) -> Path:
    (runs := work / f"{files}-files").mkdir()
    for number in range(files):
        shutil.copyfile(workload.predictions, runs / f"{number}.tsv")
    return runs


def folders(inputs: Workloads, work: Path, names: tuple[str, ...]) -> None:
    """cafaeval's time for 50 files is extrapolated from 1 and 3, or it would be most of an hour."""
    real = inputs.gopredsim()
    commands = {n: _commands(inputs, _folder_of(work, real, n), real.truth) for n in (1, 3, 50)}
    ours = {files: timed(commands[files]["cafa eval"], 3) for files in (1, 50)}
    print(f"cafa eval: one file {ours[1]}; 50 files {ours[50]}")
    for rival in names:
        more = 3 if rival == "cafaeval" else 50
        one, several = timed(commands[1][rival]), timed(commands[more][rival])
        fifty = one.seconds + (several.seconds - one.seconds) * 49 / (more - 1)
        print(f"{rival}: one file {one}, {one.seconds / ours[1].seconds:.1f} times as long")
        print(f"  50 files, from {more}: {fifty:.0f} s, {fifty / ours[50].seconds:.1f} times")


def matrix(inputs: Workloads, work: Path, names: tuple[str, ...]) -> None:
    """The most frequent terms of real training proteins, each with a random score."""
    ontology, random = inputs.files.ontology, np.random.default_rng(inputs.seed)
    direct = inputs.files.training.take(slice(PROTEINS))
    truth = propagate(direct, ontology)
    terms = np.argsort(-np.bincount(truth.terms, minlength=len(ontology)))[:TERMS]
    labels = np.zeros((PROTEINS, len(ontology)), np.bool_)
    labels[truth.owners, truth.terms[truth.rows]] = True
    labels = labels[:, terms]
    scores = (random.random(labels.shape, np.float32) ** 4 * 0.7 + 0.3 * labels).astype(np.float32)
    proteins, ids = direct.proteins.series, ontology.terms.series.gather(terms)
    names_of = {"proteins": proteins.to_list(), "terms": ids.to_list()}
    np.savez(
        saved := work / "matrix.npz", scores=scores, labels=labels, allow_pickle=False, **names_of
    )
    direct.to_frame(ontology).drop("score").write_csv(
        work / "truth", include_header=False, separator="\t"
    )
    arguments = [saved, inputs.ontology, work / "truth", inputs.ia, seconds := work / "seconds"]
    for name, python, program in (
        ("evaluate_matrix", sys.executable, _OURS),
        ("scikit-learn", rivals.python_with("scikit-learn"), _SCIKIT_LEARN),
    ):
        peak = timed([python, "-c", program, *arguments]).gigabytes
        print(f"{name}: {float(seconds.read_text()):.2f} s, {peak:.2f} GB")
    (runs := work / "matrix").mkdir()
    owners, columns = np.divmod(np.arange(scores.size, dtype=np.uint32), TERMS)
    rows = pl.DataFrame(
        {"p": proteins.gather(owners), "t": ids.gather(columns), "s": scores.ravel()}
    )
    rows.write_csv(runs / "run.tsv", include_header=False, separator="\t", float_precision=4)
    del rows
    for rival in names:
        try:
            print(f"{rival}, from a file: {timed(_commands(inputs, runs, work / 'truth')[rival])}")
        except RuntimeError as error:  # as when it runs out of memory
            print(f"{rival} failed: …{str(error).strip()[-40:]}")


def differences(inputs: Workloads, work: Path, names: tuple[str, ...]) -> None:
    """The best rows of goPredSim, whose scores have two decimals."""
    real, rows = inputs.gopredsim(), []
    for flags in ([], ["-no_orphans"], ["-max_terms", "5"], ["-prop", "fill"]):
        for name in ("cafa eval", *names):
            *command, _ = _commands(inputs, real.predictions.parent, real.truth, *flags)[name]
            timed([*command, work])
            row = {"flags": " ".join(flags), "program": name}
            for table, columns in (("f", "f tau cov_max"), ("f_w", "f_w"), ("s", "s_w")):
                best = pl.read_csv(work / f"evaluation_best_{table}.tsv", separator="\t")
                row |= {c: " ".join(f"{v:.3f}" for v in best[c]) for c in columns.split()}
            rows.append(row)
    print("In turn:", ", ".join(map(aspect_label, best["ns"])))
    print_table(rows)


PARTS = {part.__name__: part for part in (folders, matrix, differences)}


@click.command()
@click.argument("cafa3", type=FOLDER)
@click.option("--rival", "names", multiple=True, type=click.Choice(list(rivals.REQUIREMENTS)))
@click.option("--only", type=click.Choice(list(PARTS)))
def main(cafa3: Path, names: tuple[str, ...], only: str | None) -> None:
    for part in [PARTS[only]] if only else PARTS.values():
        with tempfile.TemporaryDirectory() as work:
            part(Workloads(cafa3, 0), Path(work), names or tuple(rivals.REQUIREMENTS))


if __name__ == "__main__":
    main()
