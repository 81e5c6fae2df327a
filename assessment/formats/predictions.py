"""Read a prediction file: the one reader behind uploads, `cafa score` and `cafa validate`."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import polars as pl

from assessment.formats import cells, limits
from assessment.formats.cells import SCORE, TARGET, Block, LineError
from assessment.formats.layout import Column, Layout, excerpt, find_layout, named_positions
from assessment.formats.reading import Part, Reading, combine
from assessment.formats.rows import RowChecker, Rows
from assessment.formats.sources import Source, is_parquet, sources
from assessment.scoring.compiled import in_parallel
from assessment.scoring.errors import InputError
from assessment.scoring.names import Names
from assessment.scoring.ontology import Ontology

FRAME_ROWS = 250_000


@dataclass
class _Budget:
    """What one upload may still expand to."""

    name: str
    size: int = 0
    rows: int = 0

    def spend(self, size: int = 0, rows: int = 0) -> None:
        self.size += size
        self.rows += rows
        if self.size > limits.EXPANDED_BYTES:
            raise InputError(
                f"{self.name} expands to more than {limits.EXPANDED_BYTES // limits.GB} GB."
            )
        if self.rows > limits.ROWS:
            raise InputError(f"{self.name} has more than {limits.ROWS:,} rows.")


class PredictionReader:
    """`implied_term` is a screen's one term: rows then hold a target and a score alone.

    Where `targets` are only a benchmark's proteins, a row for another protein is no mistake, and
    `are_all_targets` is false. With no `targets`, any name passes.
    """

    def __init__(
        self,
        ontology: Ontology,
        targets: Names | None,
        term_cap: int | None = None,
        implied_term: str | None = None,
        are_all_targets: bool = True,
    ) -> None:
        self._checker = RowChecker(ontology, targets, implied_term, are_all_targets)
        self._term_cap = term_cap
        self._columns: list[Column] = [TARGET, cells.term_column(ontology), SCORE]
        if implied_term:
            self._columns = [TARGET, replace(SCORE, recognises=cells.is_number)]

    def read(self, path: Path, name: str | None = None) -> list[Reading]:
        """One reading per model. An archive's files are parts of a model, as in CAFA."""
        budget = _Budget(name or path.name)
        models: dict[tuple[str, str], list[Part]] = {}
        for source in sources(path, name):
            part = (
                self._parquet(source, budget) if is_parquet(source) else self._text(source, budget)
            )
            models.setdefault((part.model, part.author.casefold()), []).append(part)
        if len({author for _, author in models}) > 1:
            first, second, *_ = {author: parts[0] for (_, author), parts in models.items()}.values()
            raise InputError(f"{first.name} and {second.name} do not have the same AUTHOR.")
        if len(models) > limits.MODELS:
            raise InputError(f"{budget.name} holds more than {limits.MODELS} models.")
        return [self._combine(budget.name, parts) for _, parts in sorted(models.items())]

    def read_frame(self, frame: pl.DataFrame, name: str) -> Reading:
        return self._combine(name, [self._frame(frame.lazy(), name, _Budget(name))])

    def _combine(self, name: str, parts: list[Part]) -> Reading:
        return combine(name, parts, self._checker.ontology, self._checker.targets, self._term_cap)

    def _text(self, source: Source, budget: _Budget) -> Part:
        blocks = source.blocks()
        first = next(blocks, b"")
        layout = find_layout(source.name, first, self._columns)
        _refuse_split_decimals(source.name, layout)
        part = Part(source.name, layout.describe())
        above = first.split(b"\n", layout.first_row)[: layout.first_row]
        part.add_heading([line.decode(errors="replace") for line in above], layout)

        def pieces() -> Iterator[Block]:
            for index, text in enumerate(chain([first], blocks)):
                budget.spend(size=len(text))
                yield Block(text, layout, skip=0 if index else layout.first_row)

        self._collect(part, in_parallel(self._checker.check_text, pieces()), budget, "line")
        part.check_ending()
        return part

    def _parquet(self, source: Source, budget: _Budget) -> Part:
        content = source.stream.read(limits.PARQUET_BYTES + 1)
        if len(content) > limits.PARQUET_BYTES:
            size = limits.PARQUET_BYTES // limits.GB
            raise InputError(f"{source.name} is larger than {size} GB, the most for Parquet.")
        try:
            return self._frame(pl.scan_parquet(io.BytesIO(content)), source.name, budget)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise InputError(f"{source.name} is not readable Parquet ({error}).") from None

    def _frame(self, frame: pl.LazyFrame, name: str, budget: _Budget) -> Part:
        names = frame.collect_schema().names()
        wanted = [column.name for column in self._columns]
        positions = named_positions(names, self._columns)
        if not positions and len(names) != len(wanted):
            raise InputError(f"{name} needs the columns {', '.join(wanted)}. It has {names}.")
        positions = positions or {column: place for place, column in enumerate(wanted)}
        frame = frame.select(pl.nth(place).alias(column) for column, place in positions.items())
        part = Part(name, f"{', '.join(wanted)}, as typed columns")
        batches = frame.collect_batches(chunk_size=FRAME_ROWS)
        self._collect(part, in_parallel(self._checker.check_frame, batches), budget, "row")
        return part

    def _collect(self, part: Part, blocks: Iterator[Rows], budget: _Budget, unit: str) -> None:
        try:
            for rows in blocks:
                budget.spend(rows=rows.read)
                part.add(rows)
        except LineError as error:
            raise error.located(part.name, part.line_count, unit) from None


def _refuse_split_decimals(name: str, layout: Layout) -> None:
    """`T1,GO:1,0,64` would otherwise be read as a score of 0 and an extra column."""
    if layout.separator != ",":
        return
    score = layout.positions["score"]
    tails = [",".join(row[score : score + 2]) for row in layout.sample]
    if all(re.fullmatch(r"[01](,\d*)?", tail) for tail in tails) and (
        split := next((tail for tail in tails if re.fullmatch(r"0,\d+", tail)), None)
    ):
        raise InputError(
            f"{name} seems to use commas both between columns and in numbers, as in "
            f"{excerpt(split)}. Use a decimal point, or tabs between columns."
        )
