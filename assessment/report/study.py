"""Take from one method after another what a report needs, so that one is in memory at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from assessment.figures.boards import Method, Standing, top_ten
from assessment.scoring import breakdown, reliability
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.benchmark import Benchmark, Board
from assessment.scoring.measurement import Measurement, Result
from assessment.scoring.protocol import ALL, METRICS, MODES, Mode
from assessment.scoring.terms.aspects import OVERALL
from assessment.scoring.uncertainty.comparison import RESAMPLES, SEED, interval


@dataclass(frozen=True)
class Scope:
    """Which boards get figures, and which methods are in them."""

    boards: Sequence[Board]
    mode: Mode = "full"
    chosen: Sequence[str] = ()  # by default, each board's top ten and the baselines
    against: Sequence[str] = ()  # the columns of the grid; by default, the baselines
    resamples: int = RESAMPLES
    seed: int = SEED


@dataclass(frozen=True)
class Entrant:
    team: str = ""
    keywords: Sequence[str] = ()
    is_shared: bool = True  # its predictions


@dataclass
class Details:
    """Of a method that a board's figures show."""

    resampled: Floats | None
    bins: list[breakdown.BinScore] = field(default_factory=list)
    calibration: list[reliability.ScoreBin] = field(default_factory=list)
    pairs: Ints | None = None  # only if its predictions are shared


class Study:
    def __init__(
        self, benchmark: Benchmark, background: breakdown.Background, scope: Scope
    ) -> None:
        self.benchmark, self.scope, self._background = benchmark, scope, background
        possible, rank_by = benchmark.metrics, benchmark.protocol.rank_by
        self.metric = rank_by if rank_by in possible else possible[0]
        # Those with figures and intervals. CAFA's papers give Fmax and Smin.
        self.metrics = [m for m in dict.fromkeys([self.metric, "fmax", "smin"]) if m in possible]
        self.boards = list(dict.fromkeys([*benchmark.boards, *scope.boards]))
        self.entrants: dict[Method, Entrant] = {}
        self.details: dict[Board, dict[Method, Details]] = {board: {} for board in scope.boards}
        self._standings: dict[tuple[Board, Mode, str], list[Standing]] = {}

    def add(self, method: Method, measurement: Measurement, entrant: Entrant) -> None:
        """Of methods that tie, the one added first stands first."""
        self.entrants[method] = entrant
        results = measurement.results(self.boards, MODES, self.benchmark.metrics)
        resampled = {board: self._resampled(measurement, board) for board in self.scope.boards}
        for (board, mode), result in results.items():
            own = resampled.get(board) if mode == self.scope.mode else None
            self._keep(method, board, mode, result, own)
        for board in sorted(self.scope.boards, key=lambda board: board.aspect):
            wanted = {one.method for one in (*self.shown(board, self.metric), *self.rivals(board))}
            kept = {one: found for one, found in self.details[board].items() if one in wanted}
            if method in wanted:
                kept[method] = Details(resampled[board].get(self.metric))
                self._analyse(measurement, board, kept[method], entrant.is_shared)
            self.details[board] = kept

    def ranked(self, board: Board, mode: Mode, metric: str) -> list[Standing]:
        """Best first, without those that cover too little for a rank."""
        least = self.benchmark.protocol.min_partial_coverage if mode == "partial" else 0
        return [one for one in self.standings(board, mode, metric) if one.coverage >= least]

    def standings(self, board: Board, mode: Mode, metric: str) -> list[Standing]:
        found = self._standings.get((board, mode, metric), [])
        sign = 1 if METRICS[metric].lower_is_better else -1
        return sorted(found, key=lambda one: sign * one.value)

    def shown(self, board: Board, metric: str) -> list[Standing]:
        if self.scope.chosen:
            every = self.standings(board, self.scope.mode, metric)
            return [one for one in every if one.method.name in self.scope.chosen]
        ranked = self.ranked(board, self.scope.mode, metric)
        return top_ten(ranked, lambda one: one.method.is_baseline)

    def rivals(self, board: Board) -> list[Standing]:
        """The columns of the grid."""
        every, named = self.standings(board, self.scope.mode, self.metric), self.scope.against
        return [s for s in every if (s.method.name in named if named else s.method.is_baseline)]

    def _resampled(self, measurement: Measurement, board: Board) -> dict[str, Floats]:
        scope, metrics = self.scope, [m for m in self.metrics if METRICS[m].has_interval]
        if not (scope.resamples and metrics):
            return {}
        found = measurement.resampled(board, [scope.mode], metrics, scope.resamples, scope.seed)
        return {metric: values for (_, metric), values in found.items()}

    def _keep(
        self,
        method: Method,
        board: Board,
        mode: Mode,
        result: Result,
        resampled: dict[str, Floats] | None,
    ) -> None:
        """`resampled` is None on a board without figures."""
        for metric, score in result.scores.items():
            values = (resampled or {}).get(metric)
            bounds = None if values is None else interval(values)
            drawn = score.curve if resampled is not None and metric in self.metrics else None
            curve = (drawn.x.tolist(), drawn.y.tolist()) if drawn else None
            standing = Standing(method, score.value, result.coverage, score.tau, bounds, curve)
            self._standings.setdefault((board, mode, metric), []).append(standing)

    def _analyse(
        self, measurement: Measurement, board: Board, details: Details, is_shared: bool
    ) -> None:
        if board.aspect == OVERALL or self.benchmark.is_screen:
            return
        details.calibration = reliability.calibration(measurement, board)
        details.pairs = reliability.predicted_pairs(measurement, board) if is_shared else None
        if board.species == ALL:
            details.bins = breakdown.fmax_by_bin(measurement, board, self._background)
