"""Write predictions and weights as tables."""

import io
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import polars as pl
from xopen import xopen

from assessment.atomic import replacing
from assessment.scoring.arrays import Floats
from assessment.scoring.compiled import in_parallel, slices
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.ontology import Ontology

_PROTEINS_PER_TEXT = 200
COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}


def write_predictions(path: Path, batches: Iterable[Annotations], ontology: Ontology) -> None:
    """Scores are written in full. The file's ending chooses its compression.

    Batches may take hours to come, so the file appears only once it is whole.
    """

    def text(part: Annotations) -> bytes:
        if len(part) < 2 or np.ptp(part.starts) or np.ptp(part.ends):
            return _as_text(part.to_frame(ontology))
        # The same rows for every protein, as Naive gives, are put into words once.
        rest = _as_text(part.take(slice(1)).to_frame(ontology).drop("target")).splitlines(True)
        names = _as_text(part.proteins.series.to_frame()).splitlines()
        return b"".join((name + b"\t").join([b"", *rest]) for name in names)

    parts = (one.take(piece) for one in batches for piece in slices(len(one), _PROTEINS_PER_TEXT))
    is_stream = path.exists() and not path.is_file()  # such as a pipe, which must not be replaced
    with (
        nullcontext(path) if is_stream else replacing(path.resolve()) as draft,
        xopen(draft, "wb", threads=0, format=COMPRESSIONS.get(path.suffix)) as file,
    ):
        file.writelines(in_parallel(text, parts))


def _as_text(table: pl.DataFrame) -> bytes:
    table.write_csv(text := io.BytesIO(), separator="\t", include_header=False)
    return text.getvalue()


def write_table(path: Path, table: pl.DataFrame) -> None:
    table.write_csv(path, separator="\t", include_header=False)


def write_species(path: Path, species: pl.DataFrame) -> None:
    """Those that have a name. With none, there is no file."""
    named = species.filter(pl.col("name") != pl.format("Taxon {}", "taxon"))
    if len(named):
        rows = named.select("taxon", "name", pl.col("domain").fill_null("other"))
        write_table(path, rows.unique().sort("taxon"))


def write_weights(path: Path, weights: Floats, ontology: Ontology) -> None:
    write_table(path, pl.DataFrame({"term": ontology.terms.series, "ia": weights}).sort("term"))
