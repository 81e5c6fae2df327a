"""One method's predictions on one benchmark: the single way to every number."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import chain, product
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.benchmark import Benchmark, Board
from assessment.scoring.compiled import in_parallel, slices
from assessment.scoring.metrics import curves
from assessment.scoring.metrics.matches import Matches
from assessment.scoring.metrics.pairs import Pairs
from assessment.scoring.metrics.tally import Tally, Totals
from assessment.scoring.metrics.term_rankings import mean_auroc
from assessment.scoring.protocol import METRICS, Mode
from assessment.scoring.tallying import capped, matched, tallied
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.aspects import OVERALL
from assessment.scoring.terms.propagation import PROTEINS_PER_PIECE
from assessment.scoring.uncertainty.resampling import Resampler
from assessment.scoring.uncertainty.sum_table import SumTable

Outcome = TypeVar("Outcome")
Resampled = dict[tuple[Mode, str], Floats]  # by mode and metric, one value per resample

RESAMPLES_PER_PIECE = 256
_HELD_PAIRS = 4_000_000  # of other aspects, while one more is propagated

_thread_pools = cache(ThreadpoolController)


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


class Measurement:
    """Each aspect is propagated when first needed. Its boards and modes are then cheap."""

    def __init__(
        self,
        benchmark: Benchmark,
        predictions: Annotations | Callable[[], Annotations],
        tallies: Mapping[str, Tally] | None = None,
    ) -> None:
        """With every aspect's tally at hand, only AuPRC and AUROC ask for the predictions."""
        self.benchmark, self._given = benchmark, predictions
        self._tallies = dict(tallies or {})
        self._pairs_by_aspect: dict[str, Pairs] = {}
        self._resampled: dict[tuple[object, ...], Resampled] = {}

    @cached_property
    def _predictions(self) -> Annotations:
        given = self._given() if callable(self._given) else self._given
        del self._given  # a cap may leave far fewer rows
        return capped(self.benchmark, given.for_proteins(self.benchmark.proteins))

    def result(self, board: Board, mode: Mode, metrics: Collection[str]) -> Result:
        return self.results([board], [mode], metrics)[board, mode]

    def results(
        self, boards: Sequence[Board], modes: Sequence[Mode], metrics: Collection[str]
    ) -> dict[tuple[Board, Mode], Result]:
        """Many boards at once cost little more than one."""
        parts = dict.fromkeys(
            part for board in boards for part in chain(*self.benchmark.parts(board))
        )
        found: dict[tuple[Board, Mode], Result] = {}
        for aspect in dict.fromkeys(part.aspect for part in parts):
            if not all(METRICS[metric].curve for metric in metrics):
                self.pairs(aspect)  # first, so that the tally reuses their propagation
            cases = [(part, mode) for part in parts if part.aspect == aspect for mode in modes]
            averaged = [self._averaged(*case) for case in cases]
            distinct = {group.tobytes(): group for group in averaged if len(group)}
            scores = dict(
                zip(distinct, self._scores(aspect, list(distinct.values()), metrics), strict=True)
            )
            for (part, mode), group in zip(cases, averaged, strict=True):
                covered = self.tally(aspect).covered[self.benchmark.members(part)]
                coverage = int(covered.sum()) / len(covered)
                found[part, mode] = Result(len(covered), coverage, scores.get(group.tobytes(), {}))
        for board, mode in product(boards, modes):
            if board.aspect == OVERALL:
                size, groups = self.benchmark.size(board), self.benchmark.parts(board)
                means = [_mean(size, [found[part, mode] for part in group]) for group in groups]
                found[board, mode] = _mean(size, means)
        return found

    def fmax_on(self, aspect: str, proteins: Ints) -> float:
        """In full mode, on any of the aspect's proteins."""
        return self._scores(aspect, [proteins], ["fmax"])[0]["fmax"].value

    def term_aurocs(self, board: Board, mode: Mode) -> tuple[Ints, Ints, Floats]:
        """The terms that have an AUROC, their numbers of positive proteins, and their AUROCs."""
        averaged = self._averaged(board, mode)
        rankings, positives = self.pairs(board.aspect).term_rankings(averaged, averaged)
        once_each = np.ones((len(averaged), 1), np.uint8)
        return rankings.terms, positives, rankings.aurocs(once_each)[:, 0]

    def _scores(
        self, aspect: str, groups: Sequence[Ints], metrics: Collection[str]
    ) -> list[dict[str, Score]]:
        """For each group of proteins, the metrics that are defined on it."""
        if not groups:
            return []
        tally, scores = self.tally(aspect), [dict[str, Score]() for _ in groups]
        sums, totals = tally.sums(groups)
        for metric in metrics:
            if METRICS[metric].curve:
                curve = curves.curve(metric, sums, totals)
                values = curves.values(metric, curve)
                for group, best in enumerate(curves.best_threshold(metric, values).tolist()):
                    own = curves.Curve(curve.x[group], curve.y[group])
                    tau = (best + 1) / tally.threshold_count
                    scores[group][metric] = Score(float(values[group, best]), tau, own)
                continue
            pairs = self.pairs(aspect)
            found = (
                map(pairs.auprc, groups) if metric == "auprc" else mean_auroc(pairs.aurocs(groups))
            )
            for own_scores, value in zip(scores, found, strict=True):
                if math.isfinite(value):
                    own_scores[metric] = Score(float(value))
        return scores

    def resampled(
        self, board: Board, modes: Sequence[Mode], metrics: Collection[str], count: int, seed: int
    ) -> Resampled:
        """Each metric in each resample, with the best threshold chosen anew. AuPRC is left out.

        Partial mode averages over the covered proteins that the same resample holds.
        """
        if board.aspect != OVERALL:
            return self._resampled_within(board, board, modes, metrics, count, seed)
        # All parts draw from the overall board's proteins, one of which may be in several.
        asked = (board, modes, metrics, count, seed)
        groups = self.benchmark.parts(board)
        return _mean_of(
            [_mean_of([self._resampled_within(b, *asked) for b in group]) for group in groups]
        )

    def _resampled_within(
        self,
        board: Board,
        whole: Board,
        modes: Sequence[Mode],
        metrics: Collection[str],
        count: int,
        seed: int,
    ) -> Resampled:
        proteins = self.benchmark.members(board).tobytes(), self.benchmark.cohort(whole).tobytes()
        key = (board.aspect, *proteins, tuple(modes), tuple(metrics), count, seed)
        if key not in self._resampled:
            self._resampled[key] = self._resample(board, whole, modes, metrics, count, seed)
        return self._resampled[key]

    def _resample(
        self,
        board: Board,
        whole: Board,
        modes: Sequence[Mode],
        metrics: Collection[str],
        count: int,
        seed: int,
    ) -> Resampled:
        tally, members = self.tally(board.aspect), self.benchmark.members(board)
        if len(modes) > 1 and tally.covered[members].all():
            full = self._resampled_within(board, whole, ["full"], metrics, count, seed)
            return {
                (mode, metric): values for (_, metric), values in full.items() for mode in modes
            }

        on_curves = [metric for metric in metrics if METRICS[metric].curve]
        table = SumTable(tally, members, metrics, self.benchmark.metrics)
        averaged = {mode: self._averaged(board, mode) for mode in modes}
        included = {mode: np.isin(members, averaged[mode])[:, None] for mode in modes}
        constants = {m: (tally.totals[members] * included[m]).astype(np.float32) for m in modes}
        rankings = {
            mode: self.pairs(board.aspect).term_rankings(averaged[mode], members)[0]
            for mode in (modes if "auroc" in metrics else ())
        }
        resampler = Resampler.of(self.benchmark, board, seed, whole)

        def resample(piece: slice) -> Resampled:
            multiplicity = (counts := resampler.multiplicity(piece)).astype(np.float32)
            sums = table.sums(multiplicity)
            values: Resampled = {}
            for mode in modes:
                totals = Totals(*(constants[mode].T @ multiplicity.T)[:, :, None])
                for metric in on_curves:
                    by_threshold = curves.values(metric, curves.curve(metric, sums, totals))
                    best = curves.best(metric, by_threshold)
                    values[mode, metric] = np.where(totals.proteins[:, 0] > 0, best, np.nan)
                if mode in rankings:
                    drawn = np.ascontiguousarray(counts.T) * included[mode]
                    aurocs = rankings[mode].aurocs(drawn, precision=np.float32)
                    values[mode, "auroc"] = mean_auroc(aurocs).astype(np.float32)
            return values

        # One BLAS thread per piece keeps the order of additions fixed.
        with _thread_pools().limit(limits=1, user_api="blas"):
            pieces = list(in_parallel(resample, slices(count, RESAMPLES_PER_PIECE)))
        return {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}

    def _averaged(self, board: Board, mode: Mode) -> Ints:
        members = self.benchmark.members(board)
        return members if mode == "full" else members[self.tally(board.aspect).covered[members]]

    def tally(self, aspect: str) -> Tally:
        if aspect not in self._tallies:
            tallies = self._in_pieces(aspect, partial(tallied, self.benchmark, aspect))
            self._tallies[aspect] = Tally.join(self.benchmark.protocol.threshold_count, tallies)
        return self._tallies[aspect]

    def pairs(self, aspect: str) -> Pairs:
        if aspect not in self._pairs_by_aspect:
            if (
                sum(len(held.matches.is_correct) for held in self._pairs_by_aspect.values())
                > _HELD_PAIRS
            ):
                self._pairs_by_aspect.clear()
            truth = self.benchmark.aspects[aspect]
            pieces = self._in_pieces(aspect, lambda _, matches: matches)
            matches = Matches.join(truth.truth.proteins, pieces)
            self._pairs_by_aspect[aspect] = Pairs(matches, truth, self.benchmark.protocol)
        return self._pairs_by_aspect[aspect]

    def _in_pieces(
        self, aspect: str, use: Callable[[slice, Matches], Outcome]
    ) -> Iterator[Outcome]:
        """Propagate a few proteins at a time, and hand `use` their matches."""
        predictions = self._predictions.take(self.benchmark.aspects[aspect].positions)
        pairs = self._pairs_by_aspect.get(aspect)

        def work(piece: slice) -> Outcome:
            if pairs:
                return use(piece, pairs.matches.take(piece))
            return use(piece, matched(self.benchmark, aspect, piece, predictions.take(piece)))

        return in_parallel(work, slices(len(predictions), PROTEINS_PER_PIECE))


def _mean(proteins: int, parts: Sequence[Result]) -> Result:
    """The mean of each metric, with the lowest of their coverages."""
    scores = {
        metric: Score(sum(part.scores[metric].value for part in parts) / len(parts))
        for metric in parts[0].scores
        if all(metric in part.scores for part in parts)
    }
    return Result(proteins, min(part.coverage for part in parts), scores)


def _mean_of(parts: Sequence[Resampled]) -> Resampled:
    return {key: np.mean([part[key] for part in parts], axis=0) for key in parts[0]}
