"""One method's predictions on one benchmark: the single way to every number."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from assessment.scoring import curves
from assessment.scoring.annotations import Annotations
from assessment.scoring.arrays import Bytes, Floats, Ints
from assessment.scoring.aspects import OVERALL
from assessment.scoring.benchmark import Benchmark, Board
from assessment.scoring.cap import within_cap
from assessment.scoring.compiled import in_parallel, slices
from assessment.scoring.pairs import Pairs
from assessment.scoring.propagation import PROTEINS_PER_PIECE, propagate_piece
from assessment.scoring.protocol import METRICS, MODES, Mode
from assessment.scoring.resampling import Resampler
from assessment.scoring.tally import Sums, Tally, Totals

Outcome = TypeVar("Outcome")
Resampled = dict[tuple[Mode, str], Floats]  # by mode and metric, one value per resample

RESAMPLES_PER_PIECE = 256

_libraries = cache(ThreadpoolController)


@dataclass(frozen=True)
class Score:
    value: float
    tau: float | None = None
    curve: curves.Curve | None = None


@dataclass(frozen=True)
class Result:
    """A metric that is undefined, as all are in partial mode at coverage 0, has no score."""

    proteins: int
    coverage: float
    scores: dict[str, Score] = field(default_factory=dict)


class Evaluation:
    """Each aspect is propagated when first needed. Its boards and modes are then cheap."""

    def __init__(self, benchmark: Benchmark, predictions: Annotations) -> None:
        self.benchmark = benchmark
        self._predictions = predictions.for_proteins(benchmark.proteins)
        if cap := benchmark.protocol.term_cap:
            keep = within_cap(self._predictions, benchmark.ontology, cap)
            self._predictions = self._predictions if keep.all() else self._predictions.where(keep)
        self._tallies: dict[str, Tally] = {}
        self._pairs_by_aspect: dict[str, Pairs] = {}
        self._resampled: dict[tuple[object, ...], Resampled] = {}

    def result(self, board: Board, mode: Mode, metrics: Collection[str]) -> Result:
        if board.aspect == OVERALL:
            parts = [self.result(part, mode, metrics) for part in self.aspect_boards(board)]
            return self.overall(board, parts)
        tally, members = self._tally(board.aspect), self.benchmark.members(board)
        averaged = self._averaged(board, mode)
        result = Result(len(members), float(tally.covered[members].mean()))
        if not len(averaged):
            return result
        sums, totals = tally.sums(members), Totals(*tally.totals[averaged].sum(axis=0))
        for metric in metrics:
            if METRICS[metric].curve:
                curve = curves.curve(metric, sums, totals)
                values = curves.values(metric, curve)
                best = curves.best_threshold(metric, values)
                tau = (best + 1) / tally.threshold_count
                result.scores[metric] = Score(float(values[best]), tau, curve)
            elif np.isfinite(value := self._pair_metric(metric, board.aspect, averaged)):
                result.scores[metric] = Score(value)
        return result

    def all_results(self, metrics: Collection[str]) -> Iterator[tuple[Board, dict[Mode, Result]]]:
        """`result` for every board in both modes, doing no work twice."""
        done: dict[tuple[str, int, bytes], Result] = {}
        if not all(METRICS[metric].curve for metric in metrics):
            for aspect in self.benchmark.aspects:
                self.pairs(aspect)  # first, so that the tally reuses their propagation

        def of(board: Board, mode: Mode) -> Result:
            if board.aspect == OVERALL:
                return self.overall(board, [of(part, mode) for part in self.aspect_boards(board)])
            key = (board.aspect, self.benchmark.size(board), self._averaged(board, mode).tobytes())
            if key not in done:
                done[key] = self.result(board, mode, metrics)
            return done[key]

        return ((board, {m: of(board, m) for m in MODES}) for board in self.benchmark.boards)

    def aspect_boards(self, board: Board) -> list[Board]:
        return [replace(board, aspect=aspect) for aspect in self.benchmark.aspects]

    def overall(self, board: Board, parts: Sequence[Result]) -> Result:
        """The mean over aspects, with the lowest of their coverages."""
        scores = {
            metric: Score(float(np.mean([part.scores[metric].value for part in parts])))
            for metric in parts[0].scores
            if all(metric in part.scores for part in parts)
        }
        return Result(self.benchmark.size(board), min(part.coverage for part in parts), scores)

    def fmax_on(self, aspect: str, proteins: Ints) -> float:
        """In full mode, on any of the aspect's proteins."""
        tally = self._tally(aspect)
        curve = curves.curve(
            "fmax", tally.sums(proteins), Totals(*tally.totals[proteins].sum(axis=0))
        )
        return float(curves.values("fmax", curve).max())

    def term_aurocs(self, board: Board, mode: Mode) -> tuple[Ints, Ints, Floats]:
        """The terms that have an AUROC, their numbers of positive proteins, and their AUROCs."""
        averaged = self._averaged(board, mode)
        rankings = self.pairs(board.aspect).term_rankings(averaged, averaged)
        return rankings.terms, rankings.positives, rankings.aurocs(_once_each(averaged))[:, 0]

    def resampled(
        self, board: Board, modes: Sequence[Mode], metrics: Collection[str], count: int, seed: int
    ) -> Resampled:
        """Each metric in each resample, with the best threshold chosen anew. AuPRC is left out.

        Partial mode averages over the covered proteins that the same resample holds.
        """
        if board.aspect == OVERALL:
            boards = self.aspect_boards(board)
            return mean_over_aspects(
                [self.resampled(b, modes, metrics, count, seed) for b in boards]
            )
        proteins = self.benchmark.members(board).tobytes(), self.benchmark.cohort(board).tobytes()
        key = (board.aspect, *proteins, tuple(modes), tuple(metrics), count, seed)
        if key not in self._resampled:
            self._resampled[key] = self._resample(board, modes, metrics, count, seed)
        return self._resampled[key]

    def _resample(
        self, board: Board, modes: Sequence[Mode], metrics: Collection[str], count: int, seed: int
    ) -> Resampled:
        tally, members = self._tally(board.aspect), self.benchmark.members(board)
        if len(modes) > 1 and tally.covered[members].all():
            full = self.resampled(board, ["full"], metrics, count, seed)
            return {
                (mode, metric): values for (_, metric), values in full.items() for mode in modes
            }

        on_curves = [metric for metric in metrics if METRICS[metric].curve]
        series = [name for name in Sums._fields if any(name in curves.SUMS[m] for m in on_curves)]
        table = _distinct_thresholds(tally.per_protein(members), series)
        averaged = {mode: self._averaged(board, mode) for mode in modes}
        included = {mode: np.isin(members, averaged[mode])[:, None] for mode in modes}
        constants = {m: (tally.totals[members] * included[m]).astype(np.float32) for m in modes}
        rankings = {
            mode: self.pairs(board.aspect).term_rankings(averaged[mode], members)
            for mode in (modes if "auroc" in metrics else ())
        }
        resampler = Resampler.of(self.benchmark, board, seed)

        def resample(piece: slice) -> Resampled:
            multiplicity = resampler.multiplicity(piece)
            # Thresholds × resamples in memory, so that NumPy's inner loops run over resamples.
            summed = (table.reshape(-1, len(members)) @ multiplicity.T).reshape(
                *table.shape[:2], len(multiplicity)
            )
            needed = dict(zip(series, summed.transpose(0, 2, 1), strict=True))
            sums = Sums._make(map(needed.get, Sums._fields))
            values: Resampled = {}
            for mode in modes:
                totals = Totals(*(constants[mode].T @ multiplicity.T)[:, :, None])
                for metric in on_curves:
                    by_threshold = curves.values(metric, curves.curve(metric, sums, totals))
                    best = curves.best(metric, by_threshold)
                    values[mode, metric] = np.where(totals.proteins[:, 0] > 0, best, np.nan)
                if mode in rankings:
                    drawn = np.ascontiguousarray(multiplicity.astype(np.uint8).T) * included[mode]
                    values[mode, "auroc"] = (
                        rankings[mode].mean_auroc(drawn, np.float32).astype(np.float32)
                    )
            return values

        # One BLAS thread per piece keeps the order of additions fixed.
        with _libraries().limit(limits=1, user_api="blas"):
            pieces = list(in_parallel(resample, slices(count, RESAMPLES_PER_PIECE)))
        return {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}

    def resample_all(
        self, modes: Sequence[Mode], metrics: Collection[str], count: int, seed: int
    ) -> Iterator[tuple[Board, Resampled]]:
        boards = self.benchmark.boards
        return ((board, self.resampled(board, modes, metrics, count, seed)) for board in boards)

    def _averaged(self, board: Board, mode: Mode) -> Ints:
        members = self.benchmark.members(board)
        return members if mode == "full" else members[self._tally(board.aspect).covered[members]]

    def _pair_metric(self, metric: str, aspect: str, proteins: Ints) -> float:
        pairs = self.pairs(aspect)
        if metric == "auprc":
            return pairs.auprc(proteins)
        return float(pairs.term_rankings(proteins, proteins).mean_auroc(_once_each(proteins))[0])

    def _tally(self, aspect: str) -> Tally:
        if aspect not in self._tallies:
            benchmark = self.benchmark
            truth, thresholds = benchmark.aspects[aspect].truth, benchmark.protocol.threshold_count
            unweighted = np.zeros(len(benchmark.ontology))
            weights = unweighted if benchmark.weights is None else benchmark.weights
            tallies = self._in_pieces(
                aspect,
                lambda predicted, piece: Tally.of(
                    predicted, truth.take(piece), weights, thresholds
                ),
            )
            self._tallies[aspect] = Tally.join(list(tallies))
        return self._tallies[aspect]

    def pairs(self, aspect: str) -> Pairs:
        if aspect not in self._pairs_by_aspect:
            truth = self.benchmark.aspects[aspect]
            pieces = list(self._in_pieces(aspect, lambda predicted, _: predicted))
            predicted = Annotations.join(truth.truth.proteins, pieces)
            self._pairs_by_aspect[aspect] = Pairs(predicted, truth, self.benchmark.protocol)
        return self._pairs_by_aspect[aspect]

    def _in_pieces(
        self, aspect: str, use: Callable[[Annotations, slice], Outcome]
    ) -> Iterator[Outcome]:
        """Propagate a few proteins at a time, and hand `use` their terms that count."""
        benchmark, truth = self.benchmark, self.benchmark.aspects[aspect]
        counts, rule = benchmark.counts, benchmark.protocol.propagation
        predictions = self._predictions.take(truth.positions)

        pairs = self._pairs_by_aspect.get(aspect)

        def work(piece: slice) -> Outcome:
            if pairs:
                return use(pairs.predicted.take(piece), piece)
            predicted = propagate_piece(predictions.take(piece), benchmark.ontology, rule, aspect)
            is_known = predicted.found_in(truth.known.take(piece))
            return use(predicted.where(counts[predicted.terms] & ~is_known), piece)

        return in_parallel(work, slices(len(predictions), PROTEINS_PER_PIECE))


def mean_over_aspects(parts: Sequence[Resampled]) -> Resampled:
    return {key: np.mean([part[key] for part in parts], axis=0) for key in parts[0]}


def _once_each(proteins: Ints) -> Bytes:
    return np.ones((len(proteins), 1), np.uint8)


def _distinct_thresholds(per_protein: Floats, series: Sequence[str]) -> Floats:
    """Some Sums × thresholds × proteins, without the thresholds that repeat the one above."""
    predicted = Sums(*per_protein.sum(axis=0)).predicted
    distinct = np.flatnonzero(np.diff(predicted, append=-1))
    wanted = per_protein[:, [Sums._fields.index(name) for name in series]][:, :, distinct]
    return np.ascontiguousarray(wanted.transpose(1, 2, 0), np.float32)
