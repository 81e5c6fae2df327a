"""How far the bound on rows moves baselines' scores.

python -m benchmarks.bound FOLDER naive diamond identity --work DIR
"""

from pathlib import Path

import click

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.scoring.benchmark import Benchmark
from assessment.scoring.measurement import Measurement
from assessment.scoring.protocol import ALL, PROTOCOLS
from assessment.scoring.terms.annotations import Annotations
from cafa_site.cli.options import FOLDER
from cafa_site.cli.output import print_table
from predictors import methods
from predictors.core.bound import bounded
from predictors.core.task import Task

METRICS = ("fmax", "wfmax", "smin", "auprc")


def _largest_moves(benchmark: Benchmark, whole: Annotations, cut: Annotations) -> dict[str, str]:
    """In full mode, over the boards of all species together, and over the other boards."""
    measurements = [Measurement(benchmark, rows) for rows in (whole, cut)]
    moves: dict[str, float] = {}
    for board in sorted(benchmark.boards, key=lambda board: board.species != ALL):
        before, after = (one.result(board, "full", METRICS).scores for one in measurements)
        for metric in before:
            column = metric if board.species == ALL else f"{metric} by species"
            move = after[metric].value - before[metric].value
            moves[column] = max(moves.get(column, 0), move, key=abs)
    return {column: f"{move:+.5f}" for column, move in moves.items()}


@click.command()
@click.argument("folder", type=FOLDER)
@click.argument("names", nargs=-1, required=True, type=click.Choice(methods.names()))
@click.option("--work", required=True, type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path, names: tuple[str, ...], work: Path) -> None:
    """A network is the one that was last trained in --work, if there is one."""
    task, table = Task(ChallengeFiles.in_folder(folder), work, is_saved_model=True), []
    benchmarks = {
        protocol: ChallengeFiles.in_folder(folder, PROTOCOLS[protocol]).benchmark()
        for protocol in ("cafa3", "cafa6", "lafa")
    }
    for name in names:
        whole = methods.find(name).predict(task).annotations
        cut = bounded(whole, task.files.ontology)
        rows = " to ".join(f"{one.sizes.mean():,.0f}" for one in (whole, cut))
        for protocol, benchmark in benchmarks.items():
            row = {"method": name, "rows a target": rows, "protocol": protocol}
            table.append(row | _largest_moves(benchmark, whole, cut))
    print_table(table)


if __name__ == "__main__":
    main()
