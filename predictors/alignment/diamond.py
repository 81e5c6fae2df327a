"""Search the training proteins with the DIAMOND program. Each search is run once and kept."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from assessment.atomic import replacing
from assessment.formats.challenge.fasta import write_fasta
from assessment.scoring.errors import InputError
from assessment.scoring.names import Names
from predictors.core.progress import SECONDS_BETWEEN_REPORTS, Meter
from predictors.core.task import Facts, Task, require_installed
from predictors.core.workspace import exclusively, fingerprint

PROGRAM = "diamond"
# DIAMOND's own defaults, fast mode and 25 hits, lose much of what DIAMONDScore averages over.
FLAGS = ("--sensitive", "--evalue", "0.001", "--max-target-seqs", "0")

_COLUMNS = {"query": pl.Int32, "subject": pl.Int32, "bits": pl.Float64, "identity": pl.Float64}
_FORMAT = ("--outfmt", "6", "qseqid", "sseqid", "bitscore", "pident")
_SEED_STEP = re.compile(r"reference block (\d+)/(\d+), shape (\d+)/(\d+)")
_SEEDING_SHARE = 0.7  # of the time; DIAMOND logs no progress while it aligns


@dataclass(frozen=True, eq=False)
class Hits:
    """Pairs of similar proteins. `table` has query and subject, as positions, sorted by query.

    DIAMOND's also have bits and identity (%).
    """

    queries: Names
    subjects: Names
    table: pl.DataFrame


@dataclass(frozen=True, eq=False)
class Search:
    """A finished search. Its hits may be tens of millions, so they stay in their file."""

    queries: Names
    subjects: Names
    path: Path
    details: Facts

    def hits(self, queries: Names) -> Hits:
        """Only the stretch of the file from the first of `queries` to the last is read."""
        numbers = pl.Series(self.queries.positions(queries.series))
        wanted = pl.LazyFrame({"number": numbers, "query": pl.int_range(len(queries), eager=True)})
        table = (
            pl.scan_parquet(self.path, glob=False)
            .rename({"query": "number"})
            .filter(pl.col("number").is_between(pl.lit(numbers.min()), pl.lit(numbers.max())))
            .join(wanted, "number")
            .drop("number")
            .sort("query", "subject")  # so that sums come out the same on every run
        )
        return Hits(queries, self.subjects, table.collect())


def missing() -> str:
    if shutil.which(PROGRAM):
        return ""
    return (
        "DIAMOND is not installed. Install it with `apt install diamond-aligner` or "
        "`brew install diamond`, or put the program from github.com/bbuchfink/diamond on the PATH."
    )


def search(task: Task, queries: pl.DataFrame, meter: Meter, label: str = "targets") -> Search:
    """Align `queries` (columns protein and sequence) with every training sequence."""
    require_installed(missing())
    version = _run(["version"], lambda log: None).strip().removeprefix("diamond version ")
    queries, subjects = queries.sort("protein"), task.files.train_sequences.sort("protein")
    sequences = queries["sequence"].to_list(), subjects["sequence"].to_list()
    path = hits_path(task.workspace, version, *sequences)
    stage = f"Aligning the {label} with DIAMOND"
    with exclusively(path.parent, lambda: meter.update(stage)):
        try:
            count = _count_hits(path)
            meter.skip_to(1)
        except (OSError, pl.exceptions.PolarsError):
            meter.update(stage)
            with replacing(path) as draft:
                _align(*sequences, draft, lambda log: meter.update(stage, _share_done(log)))
            count = _count_hits(path)
            meter.update(stage, 1)
    details: Facts = {"version": version, "flags": " ".join(FLAGS), "hits": count}
    return Search(Names(queries["protein"]), Names(subjects["protein"]), path, details)


def hits_path(workspace: Path, version: str, queries: list[str], subjects: list[str]) -> Path:
    return workspace / "searches" / fingerprint(version, FLAGS, queries, subjects) / "hits.parquet"


def _count_hits(path: Path) -> int:
    """It reads every value, so that a damaged file shows now."""
    summary = pl.scan_parquet(path, glob=False).select(pl.all().sum(), pl.len())
    return int(summary.collect(engine="streaming")["len"].item())


def _align(
    queries: list[str], subjects: list[str], out: Path, watch: Callable[[str], None]
) -> None:
    with tempfile.TemporaryDirectory(prefix="cafa-diamond-") as name:
        folder = Path(name)
        # Numbers for names, since DIAMOND cuts and parses headers by rules of its own.
        for file, sequences in (("queries.fasta", queries), ("subjects.fasta", subjects)):
            write_fasta(folder / file, ((str(n), residues) for n, residues in enumerate(sequences)))
        # Not through `makedb`, which refuses a first protein that is spelled like DNA.
        files = ["--db", "subjects.fasta", "--query", "queries.fasta", "--out", "hits.tsv"]
        # Otherwise DIAMOND refuses a peptide that happens to be spelled like DNA.
        _run(["blastp", *files, *FLAGS, *_FORMAT, "--ignore-warnings"], watch, folder)
        hits = pl.scan_csv(
            folder / "hits.tsv",
            separator="\t",
            has_header=False,
            schema=_COLUMNS,
            raise_if_empty=False,
            glob=False,
        )
        hits.sink_parquet(out)


def _run(arguments: Sequence[str], watch: Callable[[str], None], folder: Path | None = None) -> str:
    """`watch` gets the log so far. If it raises, DIAMOND is stopped.

    The log is a pipe, so DIAMOND also dies at its next line if this process is killed outright.
    """
    with subprocess.Popen(
        [str(Path(shutil.which(PROGRAM) or PROGRAM).absolute()), *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        try:
            while True:
                try:
                    output, _ = process.communicate(timeout=SECONDS_BETWEEN_REPORTS)
                    break
                except subprocess.TimeoutExpired as waiting:
                    watch((waiting.output or b"").decode(errors="replace"))
        finally:
            process.kill()
    log = output.decode(errors="replace")
    if process.returncode:
        last_line = log.strip().rpartition("\n")[2] or "it gave no reason"
        raise InputError(f"DIAMOND failed with exit code {process.returncode}: {last_line}")
    return log


def _share_done(log: str) -> float:
    if not (steps := _SEED_STEP.findall(log)):
        return 0
    block, blocks, shape, shapes = map(int, steps[-1])
    return (block - 1 + _SEEDING_SHARE * shape / shapes) / blocks
