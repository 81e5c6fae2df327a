"""Which figures and tables a report has."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from assessment.figures import analyses, boards, sets
from assessment.figures.boards import Method, Standing
from assessment.figures.chart import Chart, file_stem
from assessment.figures.tables import Row, Table
from assessment.report.study import Study
from assessment.scoring import reliability
from assessment.scoring.benchmark import Benchmark, Board
from assessment.scoring.protocol import ALL, DOMAINS, METRICS, MODES, Mode
from assessment.scoring.ranks import ranks
from assessment.scoring.sets import SetSummary
from assessment.scoring.uncertainty.comparison import compare

SPECIES_SHOWN = 14  # as many columns as a page holds


@dataclass(frozen=True)
class Section:
    title: str
    tables: list[tuple[Table, Row]]  # each with the columns that say what it is about
    charts: list[Chart]


def sections(study: Study, profile: list[SetSummary]) -> Iterator[Section]:
    for board in study.scope.boards:
        tables = [(one, _about(board, study.scope.mode)) for one in _tables(study, board)]
        charts = [*_rankings(study, board), *_grid(study, board), *_analyses(study, board)]
        yield Section(_subject(study.benchmark, board, study.scope.mode), tables, charts)
    if profile:
        yield Section("The benchmark", [(sets.table(profile), {})], list(sets.charts(profile)))


def every_score(study: Study) -> Iterator[Row]:
    """Of every board, mode and metric. Only the boards with figures have intervals."""
    for board, mode, metric in product(study.boards, MODES, study.benchmark.metrics):
        about = {**_about(board, mode), "metric": metric, "proteins": study.benchmark.size(board)}
        yield from ({**about, **row} for row in _rows(study, board, mode, metric))


def _about(board: Board, mode: Mode) -> Row:
    return vars(board) | {"mode": mode}


def _rows(study: Study, board: Board, mode: Mode, metric: str) -> Iterator[Row]:
    ranked = study.ranked(board, mode, metric)
    rank_of = dict(zip((s.method for s in ranked), ranks(s.value for s in ranked), strict=True))
    has_teams = any(one.team for one in study.entrants.values())
    for one in sorted(study.standings(board, mode, metric), key=lambda s: s.method not in rank_of):
        low, high = one.interval or (None, None)
        names = {"rank": rank_of.get(one.method), "method": one.method.name}
        names |= {"team": study.entrants[one.method].team} if has_teams else {}
        yield names | {
            "value": one.value,
            "low": low,
            "high": high,
            "coverage": one.coverage,
            "tau": one.tau,
        }


def _tables(study: Study, board: Board) -> Iterator[Table]:
    about = _subject(study.benchmark, board, study.scope.mode)
    for metric in study.metrics:
        if rows := list(_rows(study, board, study.scope.mode, metric)):
            caption = f"{METRICS[metric].label}: {about}."
            caption += " Low and high bound the 95% interval." * any(row["low"] for row in rows)
            name = file_stem(about.partition(", n = ")[0], metric)
            yield Table(name, caption, rows, metric)


def _rankings(study: Study, board: Board) -> Iterator[Chart]:
    about = _subject(study.benchmark, board, study.scope.mode)
    for metric in study.metrics:
        if shown := study.shown(board, metric):
            yield boards.ranking(about, metric, shown)
        if any(one.curve for one in shown):
            yield boards.curves(about, metric, shown)
    parts = [b for b in study.boards if replace(b, species=ALL) == board and b.species != ALL]
    parts = sorted(parts, key=lambda b: (b.species not in DOMAINS, -study.benchmark.size(b)))
    if (parts := parts[:SPECIES_SHOWN]) and (shown := study.shown(board, study.metric)):
        benchmark = study.benchmark
        labels = [f"{_species(benchmark, part)} ({benchmark.size(part):,})" for part in parts]
        columns = [_values(study.ranked(part, study.scope.mode, study.metric)) for part in parts]
        values = {one.method: [column.get(one.method) for column in columns] for one in shown}
        yield analyses.by_species(about, study.metric, labels, values)


def _values(standings: list[Standing]) -> dict[Method, float]:
    return {one.method: one.value for one in standings}


def _grid(study: Study, board: Board) -> Iterator[Chart]:
    """The methods shown against their rivals. Where either set is empty, all against all."""
    shown, rivals = (
        list(_values(side)) for side in (study.shown(board, study.metric), study.rivals(board))
    )
    rows = [method for method in shown if method not in rivals]
    rows, columns = (rows, rivals) if rows and rivals else (shown, shown)
    resampled = {method: one.resampled for method, one in study.details[board].items()}
    margins = {
        (row, column): compare(study.metric, [ours], [theirs])
        for row, column in product(rows, columns)
        if row != column
        if (ours := resampled[row]) is not None and (theirs := resampled[column]) is not None
    }
    if margins:
        about = _subject(study.benchmark, board, study.scope.mode)
        yield boards.grid(about, study.metric, rows, columns, margins)


def _analyses(study: Study, board: Board) -> Iterator[Chart]:
    about = _subject(study.benchmark, board, "full")
    shown = {s.method: study.details[board][s.method] for s in study.shown(board, study.metric)}
    yield from analyses.by_bin(about, {method: one.bins for method, one in shown.items()})
    if scored := {method: one.calibration for method, one in shown.items() if one.calibration}:
        yield analyses.calibration(about, scored)
    pairs = {method: one.pairs for method, one in shown.items() if one.pairs is not None}
    if len(pairs) > 1:
        alike = {a: [reliability.likeness(pairs[a], b) for b in pairs.values()] for a in pairs}
        yield analyses.likeness(about, alike)
    ranked = study.ranked(board, study.scope.mode, study.metric)
    named = [study.entrants[s.method].keywords for s in ranked if not s.method.is_baseline]
    if counts := boards.keyword_counts(named):
        yield boards.keywords(_subject(study.benchmark, board, study.scope.mode), counts)


def _subject(benchmark: Benchmark, board: Board, mode: Mode) -> str:
    species = _species(benchmark, board)
    return boards.subject(board.aspect, board.knowledge, species, mode, benchmark.size(board))


def _species(benchmark: Benchmark, board: Board) -> str:
    if benchmark.species is None or not board.species.isdigit():
        return DOMAINS.get(board.species, "")
    return str(benchmark.species.filter(taxon=int(board.species))["name"][0])
