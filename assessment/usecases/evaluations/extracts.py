"""A submission's rows for one benchmark's proteins, as a table that anyone can score."""

import tempfile
from pathlib import Path

import polars as pl

from assessment.models import Benchmark, Submission
from assessment.scoring.compiled import slices
from assessment.usecases.evaluations.inputs import load, parsed

_ROWS_AT_ONCE = 2_000_000


def write_extract(path: Path, submission: Submission, benchmark: Benchmark) -> None:
    """As Parquet. With no such rows, the file is empty."""
    scored = load(benchmark).benchmark
    rows = parsed(submission, scored.ontology, scored.proteins)
    if not (longest := int(rows.sizes.max(initial=0))):
        path.touch()
        return
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        parts = []
        for piece in slices(len(rows), -(-_ROWS_AT_ONCE // longest)):
            parts.append(part := Path(folder, str(piece.start)))
            rows.take(piece).to_frame(scored.ontology).write_parquet(part)
        if len(parts) == 1:
            parts[0].replace(path)
        else:
            pl.scan_parquet(parts, glob=False).sink_parquet(path)
