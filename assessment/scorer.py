"""The Python API: score files, data frames and arrays. `cafa score` is a thin caller of it."""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from assessment.formats.challenge import tables
from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.challenge.published import open_folder
from assessment.formats.challenge.species import find_species
from assessment.formats.predictions import in_memory
from assessment.formats.predictions.reading import Reading
from assessment.formats.text.report import Report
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
        self._reader = files.reader(files.truth.proteins, are_all_targets=False)

    def read(self, predictions: Table, *, columns: str = "") -> list[Reading]:
        """Check predictions. There is one reading, unless an archive holds several models.

        `columns` settles an ambiguous table, as in `target=query,score=5`.
        """
        if isinstance(predictions, str | os.PathLike):
            return self._reader.read(Path(predictions), columns=columns)
        return [self._reader.read_frame(in_memory.as_frame(predictions), "The table", columns)]

    def evaluate(self, predictions: Table, *, columns: str = "") -> "Assessment":
        first, *others = self.read(predictions, columns=columns)
        if others:
            raise InputError("The archive holds several models. Pass each of read() to assess().")
        return self.assess(first)

    def evaluate_matrix(
        self, scores: ArrayLike, proteins: Sequence[str], terms: Sequence[str]
    ) -> "Assessment":
        """Score a proteins × terms array or CPU tensor, in which 0 is no prediction."""
        benchmark = self.benchmark
        return self.assess(
            in_memory.read_matrix(scores, proteins, terms, benchmark.ontology, benchmark.proteins)
        )

    def assess(self, reading: Reading) -> "Assessment":
        return Assessment(self.benchmark, reading.predictions, reading.report)


class Assessment:
    """One method's results. Everything is computed on demand."""

    def __init__(self, benchmark: Benchmark, predictions: Annotations, report: Report) -> None:
        self.report = report
        self._benchmark = benchmark
        self._measurement = Measurement(benchmark, predictions)

    def metrics(
        self,
        *,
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
        for board in self._boards(knowledge, species):
            if board.aspect == OVERALL and not overall:
                continue
            result = self._measurement.result(board, _checked(mode), wanted)
            row = {"aspect": board.aspect, "knowledge": board.knowledge, "species": board.species}
            values: dict[str, Any] = {"mode": mode, "proteins": result.proteins}
            values["coverage"] = result.coverage
            for name in shown:
                score = result.scores.get(name)
                values[name] = score and score.value
                if METRICS[name].curve:
                    values["tau" if name == "fmax" else f"{name}_tau"] = score and score.tau
            if bootstrap:
                resampled = self._measurement.resampled(board, [mode], wanted, bootstrap, seed)
                for (_, name), samples in resampled.items():
                    bounds = comparison.interval(samples) or (None, None)
                    values[f"{name}_low"], values[f"{name}_high"] = bounds
            rows.append(row | values)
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
            for board in self._boards(knowledge, species)
            for name, score in self._measurement.result(
                board, _checked(mode), metrics
            ).scores.items()
            if score.curve
        ]
        return pl.concat(frames) if frames else pl.DataFrame()

    def term_aurocs(
        self, *, mode: Mode = "full", knowledge: str | None = None, species: str | int = ALL
    ) -> pl.DataFrame:
        frames = []
        for board in self._boards(knowledge, species):
            if board.aspect != OVERALL:
                terms, positives, aurocs = self._measurement.term_aurocs(board, _checked(mode))
                ids = self._benchmark.ontology.terms.series.gather(terms)
                frame = pl.DataFrame({"term": ids, "positives": positives, "auroc": aurocs})
                labels = {"aspect": pl.lit(board.aspect), "knowledge": pl.lit(board.knowledge)}
                frames.append(
                    frame.sort("term").with_columns(**labels).select(*labels, *frame.columns)
                )
        return pl.concat(frames)

    def _boards(self, knowledge: str | None, species: str | int) -> list[Board]:
        benchmark = self._benchmark
        groups = [knowledge_group(knowledge)] if knowledge else benchmark.groups
        scope = find_species(str(species), benchmark.species)
        boards = [board for group in groups for board in benchmark.boards_of(group, scope)]
        if not boards:
            raise InputError(
                f"The benchmark has no protein in group {' or '.join(groups)} and species {scope}. "
                "Choose another group or species."
            )
        if not knowledge and (official := benchmark.over_groups(scope)):
            return [*(board for board in boards if board.aspect != OVERALL), official]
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
    boards = sides[0][0]._boards(knowledge, species)
    if aspect:
        chosen = find_aspect(aspect, [OVERALL]) or benchmark.ontology.aspect(aspect)
        boards = [board for board in boards if board.aspect == chosen]
    rows = []
    for board in boards:
        asked = (board, [_checked(mode)], [metric], bootstrap, seed)
        ours, theirs = (
            [one._measurement.resampled(*asked)[mode, metric] for one in side] for side in sides
        )
        if outcome := comparison.compare(metric, ours, theirs):
            rows.append(vars(board) | {"mode": mode, "metric": metric} | vars(outcome))
    return rows


def _checked(mode: Mode) -> Mode:
    if mode not in MODES:
        raise InputError(f"The mode is full or partial, not {mode!r}.")
    return mode
