"""One method's results, and comparisons between methods."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from assessment.formats.challenge.species import find_species
from assessment.formats.text.report import Report
from assessment.scoring.benchmark import Benchmark, Board
from assessment.scoring.errors import InputError
from assessment.scoring.measurement import Measurement
from assessment.scoring.protocol import (
    ALL,
    METRICS,
    MODES,
    Mode,
    knowledge_group,
)
from assessment.scoring.terms.aspects import OVERALL, find_aspect
from assessment.scoring.uncertainty import comparison


class Assessment:
    """One method's results. Everything is computed on demand."""

    def __init__(self, measurement: Measurement, report: Report) -> None:
        self.measurement, self.report = measurement, report
        self._benchmark = measurement.benchmark

    def metrics(
        self,
        *,
        aspect: str | None = None,
        mode: Mode = "full",
        knowledge: str | None = None,
        species: str | int = ALL,
        all_metrics: bool = False,
        overall: bool = False,
        bootstrap: int = 0,
        seed: int = comparison.SEED,
    ) -> list[dict[str, Any]]:
        """One row per knowledge group and aspect. A metric that is undefined is None."""
        benchmark = self._benchmark
        is_pooled = knowledge and knowledge_group(knowledge) == ALL and benchmark.groups != (ALL,)
        if overall and is_pooled and benchmark.over_groups():
            raise InputError(
                "This protocol's overall figure keeps the groups apart. Leave out the knowledge "
                "group to get it, or give NK+LK+PK for the mean with all proteins pooled."
            )
        always_all = benchmark.is_screen or benchmark.protocol.auprc_rule == "trapezoid"
        always_all = always_all or not METRICS[benchmark.protocol.rank_by].curve
        shown = [name for name in METRICS if METRICS[name].curve or all_metrics or always_all]
        shown = benchmark.metrics if benchmark.is_screen else shown
        wanted = [name for name in shown if name in benchmark.metrics]
        rows = []
        for board in find_boards(self._benchmark, knowledge, species, aspect):
            if board.aspect == OVERALL and not (overall or aspect):
                continue
            result = self.measurement.result(board, _checked(mode), wanted)
            row = {"aspect": board.aspect, "knowledge": board.knowledge, "species": board.species}
            values: dict[str, Any] = {"mode": mode, "proteins": result.proteins}
            values["coverage"] = result.coverage
            for name in shown:
                score = result.scores.get(name)
                values[name] = score and score.value
                if METRICS[name].curve:
                    values["tau" if name == "fmax" else f"{name}_tau"] = score and score.tau
            if bootstrap:
                resampled = self.measurement.resampled(board, [mode], wanted, bootstrap, seed)
                for (_, name), samples in resampled.items():
                    bounds = comparison.interval(samples) or (None, None)
                    values[f"{name}_low"], values[f"{name}_high"] = bounds
            rows.append(row | values | {"protocol": benchmark.protocol.label})
        return rows

    def curves(
        self, *, mode: Mode = "full", knowledge: str | None = None, species: str | int = ALL
    ) -> pl.DataFrame:
        """Every threshold of every curve. x is recall or ru, and y is precision or mi."""
        metrics = [name for name in self._benchmark.metrics if METRICS[name].curve]
        count = self._benchmark.protocol.threshold_count
        frames = [
            pl.DataFrame(
                {"aspect": board.aspect, "knowledge": board.knowledge, "metric": name}
                | {"tau": np.arange(1, count + 1) / count, "x": score.curve.x, "y": score.curve.y}
            )
            for board in find_boards(self._benchmark, knowledge, species)
            for name, score in self.measurement.result(
                board, _checked(mode), metrics
            ).scores.items()
            if score.curve
        ]
        return pl.concat(frames) if frames else pl.DataFrame()

    def term_aurocs(
        self, *, mode: Mode = "full", knowledge: str | None = None, species: str | int = ALL
    ) -> pl.DataFrame:
        frames = []
        for board in find_boards(self._benchmark, knowledge, species):
            if board.aspect != OVERALL:
                terms, positives, aurocs = self.measurement.term_aurocs(board, _checked(mode))
                ids = self._benchmark.ontology.terms.series.gather(terms)
                frame = pl.DataFrame({"term": ids, "positives": positives, "auroc": aurocs})
                labels = {"aspect": pl.lit(board.aspect), "knowledge": pl.lit(board.knowledge)}
                frames.append(
                    frame.sort("term").with_columns(**labels).select(*labels, *frame.columns)
                )
        return pl.concat(frames)


def find_boards(
    benchmark: Benchmark, knowledge: str | None, species: str | int, aspect: str | None = None
) -> list[Board]:
    groups = [knowledge_group(knowledge)] if knowledge else benchmark.groups
    scope = find_species(str(species), benchmark.species)
    boards = [board for group in groups for board in benchmark.boards_of(group, scope)]
    if not boards:
        raise InputError(
            f"The benchmark has no protein in group {' or '.join(groups)} and species {scope}. "
            "Choose another group or species."
        )
    if not knowledge and (official := benchmark.over_groups(scope)):
        boards = [*(board for board in boards if board.aspect != OVERALL), official]
    if aspect:
        chosen = find_aspect(aspect, [OVERALL]) or benchmark.ontology.aspect(aspect)
        if not (boards := [board for board in boards if board.aspect == chosen]):
            raise InputError(f"The benchmark has no board for {aspect!r}. Choose another aspect.")
    return boards


def compare(
    first: Assessment | Sequence[Assessment],
    second: Assessment | Sequence[Assessment],
    *,
    aspect: str | None = None,
    metric: str | None = None,
    mode: Mode = "full",
    knowledge: str | None = None,
    species: str | int = ALL,
    bootstrap: int = comparison.RESAMPLES,
    seed: int = comparison.SEED,
) -> list[dict[str, Any]]:
    """Head to head on the same resamples, one row per board. A list counts as its mean."""
    sides = [[side] if isinstance(side, Assessment) else list(side) for side in (first, second)]
    if not all(sides) or len({id(one._benchmark) for side in sides for one in side}) > 1:
        raise InputError("Each side needs a method, and all must come from the same Scorer.")
    benchmark = sides[0][0]._benchmark
    metric = metric or benchmark.protocol.rank_by
    choices = [name for name in benchmark.metrics if METRICS[name].has_interval]
    if metric not in choices:
        raise InputError(
            f"Methods cannot be compared on {metric!r} here. Use {', '.join(choices)}."
        )
    boards = find_boards(benchmark, knowledge, species, aspect)
    rows = []
    for board in boards:
        asked = (board, [_checked(mode)], [metric], bootstrap, seed)
        ours, theirs = (
            [one.measurement.resampled(*asked)[mode, metric] for one in side] for side in sides
        )
        if outcome := comparison.compare(metric, ours, theirs):
            rows.append(
                vars(board)
                | {"mode": mode, "metric": metric}
                | vars(outcome)
                | {"protocol": benchmark.protocol.label}
            )
    return rows


def _checked(mode: Mode) -> Mode:
    if mode not in MODES:
        raise InputError(f"The mode is full or partial, not {mode!r}.")
    return mode
