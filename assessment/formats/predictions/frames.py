"""Parquet files and data frames, whose columns are found as those of a text table are."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from assessment.formats.text.layout import SAMPLE_LINES, Layout
from assessment.formats.text.limits import Budget
from assessment.formats.text.named import Rewrites
from assessment.formats.text.report import EXAMPLES
from assessment.formats.text.rows import BlockRows
from assessment.formats.text.terms import TermIds, one_term_per_row
from assessment.scoring.errors import InputError

BATCH_ROWS = 250_000
_BATCH_BYTES = 10_000_000  # so fewer rows, where a cell lists many terms
_BATCHES_PER_READ = 8


def first_lines(frame: pl.LazyFrame) -> list[str]:
    """The header and the first rows, as tab-separated text."""

    def text(cell: object) -> str:
        shown = int(cell) if isinstance(cell, bool) else "" if cell is None else cell
        return re.sub(r"\s", " ", str(shown)[:1000])

    top = frame.head(SAMPLE_LINES).collect()
    return ["\t".join(map(text, row)) for row in (top.columns, *top.iter_rows())]


def batches(
    frame: pl.LazyFrame, name: str, layout: Layout, ids: TermIds | None, budget: Budget
) -> Iterator[pl.DataFrame]:
    """A column for each role, and `strays`: how many terms the row has in other columns."""
    kinds = frame.collect_schema().dtypes()
    if max(layout.positions.values()) >= len(kinds):
        raise InputError(
            f"{name} needs the columns {', '.join(layout.needed)}. "
            f"It has only {', '.join(frame.collect_schema().names())}."
        )

    def column(role: str, place: int) -> pl.Expr:
        if role == "term" and kinds[place] == pl.List(pl.String):
            return pl.nth(place).list.join(";")
        if kinds[place].is_nested() or kinds[place] == pl.Object:
            raise InputError(f"{name} has more than one {role} in a cell. Give each its own row.")
        return pl.nth(place) if role == "score" else pl.nth(place).cast(pl.String)

    others = [n for n, kind in enumerate(kinds) if kind == pl.String and not layout.is_strict]
    others = [place for place in others if place not in layout.positions.values()]
    strays = [pl.nth(place).str.count_matches(ids.pattern) for place in others] if ids else []
    columns = {role: column(role, place) for role, place in layout.positions.items()}
    selected = frame.select(**columns, strays=pl.sum_horizontal(0, *strays))
    for batch in _in_batches(selected):
        budget.spend(size=int(batch.estimated_size()))
        if budget.is_due_for_repeat_check():
            budget.refuse_repeats(len(batch), batch.n_unique())
        yield batch


def _in_batches(frame: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """Polars' own batches come from whole row groups, which the file's writer may make any size."""
    top = frame.head(SAMPLE_LINES).collect()
    rows = min(BATCH_ROWS, 1 + _BATCH_BYTES * len(top) // (int(top.estimated_size()) + 1))
    step = rows * _BATCHES_PER_READ
    for start in range(0, frame.select(pl.len()).collect().item(), step):
        yield from frame.slice(start, step).collect().iter_slices(rows)


def split_rows(batch: pl.DataFrame, ids: TermIds | None, rewrites: Rewrites) -> BlockRows:
    table = batch.with_row_index("line", offset=1).with_columns(**rewrites)
    rows = BlockRows(one_term_per_row(table, ids) if ids else table, len(batch))
    if count := int(np.sum(table["strays"].to_numpy())):
        first = table.filter(pl.col("strays") > 0).head(EXAMPLES).select("line", "target").rows()
        rows.notes["other_term"] = count, first
    return rows
