"""A submission's rows for one benchmark's proteins, as a table that anyone can score."""

from pathlib import Path
from threading import Lock

import polars as pl

from assessment.formats.predictions.parsed import read_parsed
from assessment.models import Benchmark, Submission
from assessment.scoring.compiled import slices
from assessment.storage import store
from assessment.storage.files import readable
from assessment.usecases.evaluations.inputs import load

_ROWS_AT_ONCE = 2_000_000
_one_at_a_time = Lock()  # readers ask for these, and a web process makes them


def extract(submission: Submission, benchmark: Benchmark, folder: Path) -> Path | None:
    """A Parquet file in `folder`, unless there are no such rows."""
    with _one_at_a_time:
        scored = load(benchmark).benchmark
        with store().temporary_copy(readable(str(submission.parsed))) as parsed:
            rows = read_parsed(parsed, scored.ontology, scored.proteins)
        if not (longest := int(rows.sizes.max(initial=0))):
            return None
        parts = []
        for piece in slices(len(rows), -(-_ROWS_AT_ONCE // longest)):
            parts.append(part := folder / f"from {piece.start}")
            rows.take(piece).to_frame(scored.ontology).write_parquet(part)
        if len(parts) == 1:
            return parts[0]
        pl.scan_parquet(parts, glob=False).sink_parquet(whole := folder / "whole")
        return whole
