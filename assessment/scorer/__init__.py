"""The Python API: score files, data frames and arrays. `cafa score` is a thin caller of it."""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from assessment.formats.challenge import tables
from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.challenge.published import open_folder
from assessment.formats.challenge.species import find_species
from assessment.formats.predictions import in_memory
from assessment.formats.predictions.reader import PredictionReader
from assessment.formats.predictions.reading import Reading
from assessment.formats.text.report import Report
from assessment.scorer.accumulator import Accumulator
from assessment.scorer.assessment import Assessment, compare
from assessment.scoring.benchmark import Benchmark, Board
from assessment.scoring.errors import InputError
from assessment.scoring.measurement import Measurement
from assessment.scoring.names import Names
from assessment.scoring.protocol import (
    ALL,
    METRICS,
    MODES,
    Mode,
    Protocol,
    knowledge_group,
    named_protocol,
)
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.aspects import OVERALL, find_aspect
from assessment.scoring.uncertainty import comparison

__all__ = [
    "ALL",
    "METRICS",
    "MODES",
    "OVERALL",
    "Accumulator",
    "Annotations",
    "Assessment",
    "Board",
    "Mode",
    "Scorer",
    "compare",
    "comparison",
    "find_aspect",
    "find_species",
    "knowledge_group",
]

File = str | os.PathLike[str]
Table = Any  # a file, a Polars or pandas frame, a mapping of columns, or a list of rows


class Scorer:
    """A benchmark, prepared once, that scores any number of predictions."""

    def __init__(
        self,
        ontology: File,
        truth: Table,
        *,
        protocol: str | Protocol = "cafa3",
        ia: Table | Mapping[str, float] | None = None,
        training: Table | None = None,
        known: Table | None = None,
        terms: File | Iterable[str] | None = None,
        proteins: File | Iterable[str] | None = None,
    ) -> None:
        """Weighted metrics need `ia`, or `training` annotations to compute it from."""
        given = {"truth": truth, "ia": ia, "train_terms": training, "known": known, "terms": terms}
        with in_memory.as_files(given) as paths:
            paths["ontology"] = Path(ontology)
            self._prepare(ChallengeFiles(paths, named_protocol(protocol)), proteins)

    @classmethod
    def from_folder(
        cls,
        folder: File,
        *,
        protocol: str | Protocol | None = None,
        proteins: File | Iterable[str] | None = None,
    ) -> "Scorer":
        """A challenge folder or a published layout, with its groups, species and IA."""
        with tempfile.TemporaryDirectory() as scratch:
            return cls.from_files(open_folder(Path(folder), Path(scratch), {}, protocol), proteins)

    @classmethod
    def from_files(
        cls, files: ChallengeFiles, proteins: File | Iterable[str] | None = None
    ) -> "Scorer":
        scorer = cls.__new__(cls)
        scorer._prepare(files, proteins)
        return scorer

    def _prepare(self, files: ChallengeFiles, proteins: File | Iterable[str] | None) -> None:
        chosen = None
        if isinstance(proteins, str | os.PathLike):
            chosen = tables.read_proteins(Path(proteins))
        elif proteins is not None:
            chosen = Names(sorted(set(proteins)))
        self.benchmark: Benchmark = files.benchmark(chosen)
        self.reports: list[Report] = files.reports
        self._targets = files.truth.proteins

    @cached_property
    def _reader(self) -> PredictionReader:
        ontology, protocol = self.benchmark.ontology, self.benchmark.protocol
        implied_term = ontology.terms[0] if self.benchmark.is_screen else None
        return PredictionReader(
            ontology, self._targets, protocol.term_cap, implied_term, are_all_targets=False
        )

    def __getstate__(self) -> dict[str, Any]:
        """The reader cannot be pickled, and is quickly made again."""
        return {name: value for name, value in vars(self).items() if name != "_reader"}

    def read(self, predictions: Table, *, columns: str = "") -> list[Reading]:
        """Check predictions. There is one reading, unless an archive holds several models.

        `columns` settles an ambiguous table, as in `target=query,score=5`.
        """
        if isinstance(predictions, str | os.PathLike):
            return self._reader.read(Path(predictions), columns=columns)
        return [self._reader.read_frame(in_memory.as_frame(predictions), "The table", columns)]

    def evaluate(self, predictions: Table, *, columns: str = "") -> Assessment:
        first, *others = self.read(predictions, columns=columns)
        if others:
            raise InputError("The archive holds several models. Pass each of read() to assess().")
        return self.assess(first)

    def evaluate_matrix(
        self, scores: Any, proteins: Sequence[str], terms: Sequence[str]
    ) -> Assessment:
        """Score proteins × terms, where 0 is no prediction: an array, sparse too, or a tensor."""
        accumulator = self.accumulator(terms, keep_scores=True)
        accumulator.add(scores, proteins)
        return accumulator.finish()

    def accumulator(self, terms: Sequence[str], *, keep_scores: bool = False) -> Accumulator:
        """For matrices with these columns, batch by batch. AuPRC and AUROC need `keep_scores`."""
        return Accumulator(self.benchmark, terms, keep_scores)

    def assess(self, reading: Reading) -> Assessment:
        return Assessment(Measurement(self.benchmark, reading.predictions), reading.report)
