"""Score a matrix batch by batch, keeping only what the metrics need of each."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from assessment.formats.predictions.score_matrix import Columns, ScoreMatrix, note_absent
from assessment.formats.text.report import Report
from assessment.scorer.assessment import Assessment
from assessment.scoring.arrays import Ints
from assessment.scoring.benchmark import Benchmark
from assessment.scoring.compiled import in_parallel, slices
from assessment.scoring.errors import InputError
from assessment.scoring.measurement import Measurement
from assessment.scoring.metrics.tally import Tally
from assessment.scoring.names import ABSENT
from assessment.scoring.tallying import capped, matched, tallied
from assessment.scoring.terms.annotations import Annotations

_PROTEINS_PER_PIECE = 128  # whose scores stay in a core's cache


class Accumulator:
    """Add an epoch's batches, and `finish` it. It is then empty, and ready for the next epoch.

    A protein that is added again replaces its earlier scores.
    """

    def __init__(self, benchmark: Benchmark, terms: Sequence[str], keep_scores: bool) -> None:
        self._benchmark, self._columns = benchmark, Columns(terms, benchmark.ontology)
        self._keeps_scores = keep_scores
        self._clear()

    def add(self, scores: Any, proteins: Sequence[str]) -> None:
        """`scores` are proteins × terms, where 0 is no prediction."""
        matrix = ScoreMatrix(scores, proteins, self._columns, self._benchmark.proteins)
        matrix.count_in(self._report)
        for aspect, truth in self._benchmark.aspects.items():
            members = np.flatnonzero(np.isin(truth.positions, matrix.owners))
            self._tallies[aspect] += self._tallied(aspect, members, matrix)
        if self._keeps_scores:
            self._matrices.append(matrix.kept())
        self._has_protein |= bool((matrix.owners != ABSENT).any())

    def merge(self, other: "Accumulator") -> None:
        """Take in the batches of an accumulator for the same benchmark, as from another process."""
        ours, theirs = self._benchmark, other._benchmark
        if ours.protocol != theirs.protocol or not ours.proteins.series.equals(
            theirs.proteins.series
        ):
            raise InputError("Only accumulators for the same benchmark can be merged.")
        for aspect, parts in other._tallies.items():
            self._tallies[aspect] += parts
        self._matrices += other._matrices
        self._has_protein |= other._has_protein
        self._report.rows_read += other._report.rows_read
        self._report.rows_kept += other._report.rows_kept
        self._report.note_all(other._report)

    def finish(self) -> Assessment:
        if not self._has_protein:
            raise InputError("None of the matrix's targets is known. Check the IDs.")
        benchmark, report = self._benchmark, self._report
        note_absent(report, "unknown_term", self._columns.ids, self._columns.terms)
        tallies = {aspect: self._whole_tally(aspect) for aspect in benchmark.aspects}
        measurement = Measurement(benchmark, partial(_joined, benchmark, self._matrices), tallies)
        self._clear()
        return Assessment(measurement, report)

    def _clear(self) -> None:
        self._tallies: dict[str, list[tuple[Ints, Tally]]] = defaultdict(list)
        self._matrices: list[ScoreMatrix] = []
        self._report, self._has_protein = Report(layout="matrix"), False

    def _tallied(
        self, aspect: str, members: Ints, matrix: ScoreMatrix | None
    ) -> list[tuple[Ints, Tally]]:
        """Without a matrix, the members have no predictions."""
        benchmark, truth = self._benchmark, self._benchmark.aspects[aspect]

        def work(piece: slice) -> tuple[Ints, Tally]:
            some, none = members[piece], members[:0]
            if matrix:
                rows = capped(benchmark, matrix.rows_of(truth.positions[some], aspect))
            else:
                rows = Annotations.from_rows(truth.truth.proteins.take(some), none, none)
            return some, tallied(benchmark, aspect, some, matched(benchmark, aspect, some, rows))

        return list(in_parallel(work, slices(len(members), _PROTEINS_PER_PIECE)))

    def _whole_tally(self, aspect: str) -> Tally:
        everyone = np.arange(len(self._benchmark.aspects[aspect].positions))
        parts = self._tallies[aspect]
        unseen = np.setdiff1d(everyone, np.concatenate([members for members, _ in parts]))
        parts = parts + self._tallied(aspect, unseen, None)
        members, latest = np.concatenate([members for members, _ in parts]), np.zeros_like(everyone)
        np.maximum.at(latest, members, np.arange(len(members)))
        thresholds = self._benchmark.protocol.threshold_count
        return Tally.join(thresholds, (tally for _, tally in parts)).take(latest)


def _joined(benchmark: Benchmark, matrices: Sequence[ScoreMatrix]) -> Annotations:
    if not matrices:
        raise InputError(
            "AuPRC and term AUROC need every score. Make the accumulator with keep_scores=True."
        )
    latest = np.full(len(benchmark.proteins) + 1, ABSENT)  # ABSENT picks the spare last place
    for number, matrix in enumerate(matrices):
        latest[matrix.owners] = number
    owned = [np.flatnonzero(latest[:-1] == number) for number in range(len(matrices))]
    return Annotations.from_parts(
        matrix.rows_of(positions[piece])
        for matrix, positions in zip(matrices, owned, strict=True)
        for piece in slices(len(positions), _PROTEINS_PER_PIECE)
    )
