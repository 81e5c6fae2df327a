"""Checked predictions in the form in which the site keeps them.

It is Parquet with one row per target: its terms and scores as lists. Terms are numbers, and the
file's metadata lists the ID that each number stands for.
"""

import io
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise, takewhile
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from assessment.scoring.arrays import Ints
from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import EVERY_TARGET, Annotations
from assessment.scoring.terms.ontology import Ontology

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

PARSED_FORMAT = "1"
_SCHEMA = pl.Schema(
    {"target": pl.String(), "terms": pl.List(pl.Int32), "scores": pl.List(pl.Float64)}
)
_GROUP_ROWS = 100_000  # predictions in a row group, which is the least that can be read
_GROUP_TARGETS = 2000  # at most
_TABLE_ROWS = 500_000  # predictions that are turned into lists at once
_BATCH_TARGETS = 200


def write_parsed(path: Path, predictions: Annotations, ontology: Ontology) -> None:
    write_parsed_parts(path, [predictions], ontology)


def write_parsed_parts(path: Path, parts: Iterable[Annotations], ontology: Ontology) -> None:
    """Only a few of the parts are in memory at a time. No two have the same target."""
    tables = (table for part in parts for table in _tables(part))
    first = next(tables)
    rows_per_target = 1 + int(first["terms"].list.len().sum()) // max(len(first), 1)
    with path.open("wb") as file:
        sink = _Sink(file)
        wanted = takewhile(lambda _: not sink.error, chain([first], tables))
        register_io_source(lambda *_: wanted, schema=_SCHEMA).sink_parquet(
            cast(IO[bytes], sink),
            compression_level=1,
            row_group_size=min(1 + _GROUP_ROWS // rows_per_target, _GROUP_TARGETS),
            statistics=False,
            metadata={"cafa_format": PARSED_FORMAT, "terms": "\n".join(ontology.terms.to_list())},
        )
        if sink.error:
            raise sink.error


def read_parsed(path: Path, ontology: Ontology, proteins: Names) -> Annotations:
    """Load the rows that apply to some proteins, from the row groups that hold them."""
    metadata = pl.read_parquet_metadata(path)
    if metadata["cafa_format"] != PARSED_FORMAT:
        raise ValueError(f"Parsed predictions have the unknown format {metadata['cafa_format']}.")
    numbers = _numbers(ontology, metadata["terms"])
    scan = pl.scan_parquet(path, glob=False, row_index_name="place")
    targets = scan.select("target").collect().to_series()
    places = ((targets == EVERY_TARGET) | targets.is_in(proteins.series.implode())).arg_true()
    # Polars skips row groups by their places, though not by their targets.
    wanted = scan.filter(pl.col("place").is_in(places.implode()))
    batches = (
        wanted.collect_batches(chunk_size=_BATCH_TARGETS) if len(places) else [_SCHEMA.to_frame()]
    )
    return Annotations.from_parts(_from_lists(lists, numbers) for lists in batches)


def _tables(predictions: Annotations) -> Iterator[pl.DataFrame]:
    rows_before = predictions.sizes.cumsum() - predictions.sizes
    cuts = np.flatnonzero(np.diff(rows_before // _TABLE_ROWS)) + 1
    for start, end in pairwise([0, *cuts.tolist(), len(predictions)]):
        part = predictions.take(slice(start, end))
        rows, owners = part.rows, pl.Series(part.owners).set_sorted()
        table = pl.DataFrame(
            {"owner": owners, "terms": part.terms[rows], "scores": part.scores[rows]}
        )
        table = table.group_by("owner", maintain_order=True).agg("terms", "scores")
        yield table.select(
            target=part.proteins.series.gather(table["owner"]), terms="terms", scores="scores"
        ).cast(_SCHEMA)


def _from_lists(lists: pl.DataFrame, numbers: Ints) -> Annotations:
    sizes = lists["terms"].list.len().cast(pl.Int64).to_numpy()
    return Annotations(
        Names(lists["target"]),
        sizes.cumsum() - sizes,
        sizes.cumsum(),
        numbers.take(lists["terms"].explode(empty_as_null=False).to_numpy()),
        lists["scores"].explode(empty_as_null=False).to_numpy(writable=True),
    )


class _Sink(io.RawIOBase):
    """Keeps a failure to write from Polars, which would lose its errno and go on gathering rows."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.error: OSError | None = None

    def writable(self) -> bool:
        return True

    def write(self, data: "ReadableBuffer") -> int:
        try:
            if not self.error:
                self._file.write(data)
        except OSError as error:
            self.error = error
        return memoryview(data).nbytes


@lru_cache(maxsize=2)  # a challenge's files all list the same terms
def _numbers(ontology: Ontology, listed: str) -> Ints:
    return ontology.terms.positions(listed.split("\n"))
