"""The memory and rows of DIAMONDScore, with a challenge's targets repeated under other names.

python -m benchmarks.many_targets FOLDER --work DIR --copies 7 --copies 68
"""

import tempfile
from pathlib import Path

import click
import polars as pl
from xopen import xopen

from assessment.formats.challenge.fasta import write_fasta
from assessment.formats.challenge.folder import ChallengeFiles
from benchmarks.timing import CAFA, timed
from cafa_site.cli.options import FOLDER
from predictors.alignment import diamond
from predictors.core.progress import Meter
from predictors.core.task import Task


def repeat_targets(task: Task, copies: int, scratch: Path) -> Path:
    """Gives their FASTA file. Their hits are repeated too, in `scratch`, to spare the search."""
    targets = task.files.target_sequences.sort("protein")
    search = diamond.search(task, targets, Meter.reporting_to(task.report))
    queries = targets["sequence"].to_list() * copies
    names = (f"C{copy:05d}{name}" for copy in range(copies) for name in targets["protein"])
    write_fasta(fasta := scratch / "targets.fasta", zip(names, queries, strict=True))
    subjects = task.files.train_sequences.sort("protein")["sequence"].to_list()
    path = diamond.hits_path(scratch, str(search.details["version"]), queries, subjects)
    hits = pl.scan_parquet(search.path, glob=False)
    shifted = (hits.with_columns(pl.col("query") + copy * len(targets)) for copy in range(copies))
    pl.concat(shifted).sink_parquet(path, mkdir=True)
    return fasta


def _rows(path: Path) -> int:
    with xopen(path, "rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))


@click.command()
@click.argument("folder", type=FOLDER)
@click.option("--work", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--copies", "counts", multiple=True, default=(7, 68), show_default=True)
def main(folder: Path, work: Path, counts: tuple[int, ...]) -> None:
    task = Task(ChallengeFiles.in_folder(folder), work)
    work.mkdir(parents=True, exist_ok=True)
    for copies in counts:
        with tempfile.TemporaryDirectory(dir=work) as name:
            fasta, out = repeat_targets(task, copies, Path(name)), Path(name, "out.tsv.gz")
            options = ("--fasta", fasta, "--model", name, "--out", out)
            timing = timed([CAFA, "predict", "diamond", folder, *options])
            targets = copies * len(task.files.targets)
            click.echo(f"{targets:,} targets: {_rows(out):,} rows, {timing}")


if __name__ == "__main__":
    main()
