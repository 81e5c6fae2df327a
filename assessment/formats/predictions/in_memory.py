"""Data frames and lists, given the same checks as files."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl


def as_frame(table: Any) -> pl.DataFrame:
    """A Polars or pandas frame, a mapping of columns, or an iterable of rows or of single IDs."""
    if isinstance(table, pl.DataFrame):
        return table
    if hasattr(table, "items") and hasattr(table, "keys") and not hasattr(table, "to_frame"):
        return pl.DataFrame({str(name): _as_series(column) for name, column in table.items()})
    rows = [(row,) if isinstance(row, str) else tuple(row) for row in table]
    return pl.DataFrame(rows, orient="row", infer_schema_length=None)


def _as_series(column: Any) -> pl.Series:
    values = np.asarray(column) if hasattr(column, "__array__") else None
    if values is not None and values.dtype.kind in "fiub":
        return pl.Series(values)
    return pl.Series(list(column) if values is None else values.tolist(), strict=False)


@contextmanager
def as_files(tables: Mapping[str, Any]) -> Iterator[dict[str, Path]]:
    """Write out the organiser's small tables, so that one set of readers checks them."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {}
        for role, table in tables.items():
            if isinstance(table, str | os.PathLike):
                paths[role] = Path(table)
            elif table is not None:
                is_lookup = (
                    role == "ia" and hasattr(table, "items") and not hasattr(table, "columns")
                )
                paths[role] = Path(folder) / role
                frame = as_frame(list(table.items()) if is_lookup else table)
                frame.write_csv(paths[role], separator="\t")
        yield paths
