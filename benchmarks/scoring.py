"""Time `cafa score` beside the other evaluators: python -m benchmarks.scoring CAFA3_FOLDER"""

import compileall
import os
import tempfile
from pathlib import Path

import click

from benchmarks import rivals
from benchmarks.timing import CAFA, Timing, timed
from benchmarks.workloads import Workload, Workloads

RUNS = 3


class Bench:
    def __init__(self, inputs: Workloads) -> None:
        self.inputs = inputs
        self.dense = inputs.generated(3300, 1500, 3300)
        self.wide = inputs.generated(140_000, 300, 10_000)

    def ours(self, workload: Workload, *options: str, runs: int = RUNS, **env: str) -> Timing:
        files = (self.inputs.ontology, workload.predictions, workload.truth)
        return timed([CAFA, "score", *files, "--ia", self.inputs.ia, "--json", *options], runs, env)

    def theirs(self, rival: str, workload: Workload) -> Timing:
        files = (self.inputs.ontology, workload.predictions.parent, workload.truth)
        options = {"ia": self.inputs.ia, "no_orphans": True, "n_cpu": os.cpu_count()}
        return timed(rivals.command(rival, *files, rivals.WORK / "table.csv", options))

    def side_by_side(self, names: tuple[str, ...]) -> None:
        workloads = {"goPredSim": self.inputs.gopredsim(), "dense": self.dense, "wide": self.wide}
        for label, workload in workloads.items():
            ours = self.ours(workload)
            print(f"{label}: cafa score {ours}")
            for rival in names:
                if (rival, label) != ("cafaeval", "wide"):  # would take many minutes
                    _ratio(f"  {rival}", self.theirs(rival, workload), ours)

    def first_runs(self) -> None:
        for label, variables in {
            "new ontology": ["CAFA_CACHE"],
            "new ontology, loops not yet compiled": ["CAFA_CACHE", "NUMBA_CACHE_DIR"],
        }.items():
            with tempfile.TemporaryDirectory() as empty:
                timing = self.ours(
                    self.inputs.gopredsim(), runs=1, **dict.fromkeys(variables, empty)
                )
            print(f"goPredSim, {label}: {timing}")

    def scaling(self) -> None:
        made = self.inputs.generated
        for label, workload, shuffled in (
            ("dense", self.dense, made(3300, 1500, 3300, shuffled=True)),
            ("wide", self.wide, made(140_000, 300, 10_000, shuffled=True)),
        ):
            plain = self.ours(workload)
            _ratio(f"{label}, step 0.001", self.ours(workload, "--set", "step=0.001"), plain)
            _ratio(f"{label}, shuffled", self.ours(shuffled), plain)
            _ratio(f"{label}, cafa5", self.ours(workload, "--protocol", "cafa5"), plain)
            _ratio(f"{label}, AuPRC and AUROC", self.ours(workload, "--all-metrics", runs=2), plain)
        _ratio("wide against a tenth", self.ours(self.wide), self.ours(made(14_000, 300, 10_000)))
        _ratio("dense against a tenth", self.ours(self.dense), self.ours(made(3300, 150, 3300)))


def _ratio(label: str, timing: Timing, reference: Timing) -> None:
    print(f"{label}: {timing}, {timing.seconds / reference.seconds:.2f} times {reference}")


@click.command()
@click.argument("cafa3", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rival", "names", multiple=True, type=click.Choice(list(rivals.REQUIREMENTS)))
@click.option("--seed", default=0, help="Another seed makes other generated inputs.")
@click.option("--only", type=click.Choice(["rivals", "first-runs", "scaling"]))
def main(cafa3: Path, names: tuple[str, ...], seed: int, only: str | None) -> None:
    for package in ("assessment", "cafa_site"):  # as pip does for the other evaluators
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    bench = Bench(Workloads(cafa3, seed))
    bench.ours(bench.dense, "--all-metrics", "--protocol", "cafa5", runs=1)  # fills the caches
    for name, part in {
        "rivals": lambda: bench.side_by_side(names or tuple(rivals.REQUIREMENTS)),
        "first-runs": bench.first_runs,
        "scaling": bench.scaling,
    }.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
