"""From stored records to the scorer's objects, which a worker keeps between jobs."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import polars as pl

from assessment.formats.challenge.background import read_background, read_profile
from assessment.formats.challenge.fasta import read_fasta
from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.challenge.tables import AcceptedFile, read_proteins
from assessment.formats.predictions.parsed import read_parsed
from assessment.formats.predictions.reader import PredictionReader
from assessment.models import Benchmark, Board, Challenge, DataFile, Submission
from assessment.scoring import benchmark as scoring
from assessment.scoring.breakdown import Background
from assessment.scoring.errors import InputError
from assessment.scoring.measurement import Measurement
from assessment.scoring.names import Names
from assessment.scoring.protocol import Protocol
from assessment.scoring.sets import SetSummary
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.ontology import Ontology
from assessment.storage.files import DamagedFileError, local_path


@dataclass(frozen=True)
class ScoringInputs:
    files: ChallengeFiles

    @cached_property
    def benchmark(self) -> scoring.Benchmark:
        return self.files.benchmark()

    @cached_property
    def board_sizes(self) -> dict[scoring.Board, int]:
        return {board: self.benchmark.size(board) for board in self.benchmark.boards}

    def is_as_published(self, benchmark: Benchmark) -> bool:
        """Whether the truth reads as it did then. A later release may have mended a reader."""
        sizes = {as_scored(board): board.proteins for board in benchmark.boards.all()}
        if sizes != self.board_sizes:
            return False
        counts = {report["rows_kept"] for report in benchmark.reports}
        truths = (one for one in self.files.reports if one.files[0].startswith("truth."))
        return all(report.rows_kept in counts for report in truths)

    @cached_property
    def public_benchmark(self) -> scoring.Benchmark:
        return self.files.benchmark(read_proteins(self.files.path("public")))

    @cached_property
    def background(self) -> Background:
        return read_background(self.files, self.benchmark.proteins)

    @cached_property
    def profile(self) -> list[SetSummary]:
        return read_profile(self.files, self.benchmark)

    @cached_property
    def sequences(self) -> pl.DataFrame:
        """Of the benchmark's proteins alone. Columns: protein, sequence."""
        if "targets" not in self.files.paths:
            return pl.DataFrame(schema=dict.fromkeys(("protein", "sequence"), pl.String))
        is_scored = pl.col("protein").is_in(self.benchmark.proteins.series.implode())
        return read_fasta(self.files.path("targets")).filter(is_scored)

    @cached_property
    def reader(self) -> PredictionReader:
        try:
            return self.files.reader(self.files.targets)
        except InputError as error:  # which would be blamed on the upload
            raise DamagedFileError from error


def load(benchmark: Benchmark) -> ScoringInputs:
    return _load(tuple(stored_paths(DataFile.of(benchmark).values()).items()), benchmark.protocol)


def load_as_published(benchmark: Benchmark) -> ScoringInputs:
    """For numbers that will stand beside the benchmark's earlier ones."""
    if not (loaded := load(benchmark)).is_as_published(benchmark):
        raise InputError(
            f"The truth of {benchmark} no longer reads as when it was published, so new "
            "scores could not be compared with its earlier ones. Publish it as a new benchmark."
        )
    return loaded


def load_challenge(challenge: Challenge) -> ScoringInputs:
    """Without any benchmark's files, so nothing that uses it can depend on the truth."""
    return _load(tuple(challenge_paths(challenge).items()), challenge.protocol)


def parsed(submission: Submission, ontology: Ontology, proteins: Names) -> Annotations:
    return read_parsed(local_path(submission.parsed), ontology, proteins)


def measure(
    submission: Submission, benchmark: scoring.Benchmark, only: Names | None = None
) -> Measurement:
    """With `only`, it reads no other protein's rows, and those proteins predict nothing."""
    proteins = benchmark.proteins if only is None else only
    return Measurement(
        benchmark, parsed(submission, benchmark.ontology, proteins).for_proteins(proteins)
    )


def as_scored(board: Board) -> scoring.Board:
    return scoring.Board(board.aspect, board.knowledge, board.species)


def challenge_paths(challenge: Challenge) -> dict[str, Path]:
    return stored_paths(challenge.files.filter(benchmark=None).order_by("role"))


def stored_paths(files: Iterable[DataFile]) -> dict[str, Path]:
    return {data.role: AcceptedFile(local_path(data.file)) for data in files}


@lru_cache(maxsize=6)
def _load(paths: tuple[tuple[str, Path], ...], protocol: Protocol) -> ScoringInputs:
    """A stored file never changes, so its path is key enough."""
    return ScoringInputs(ChallengeFiles(dict(paths), protocol))
