"""Checked predictions in the form in which the site keeps them."""

from functools import lru_cache
from pathlib import Path

import polars as pl

from assessment.scoring.arrays import Ints
from assessment.scoring.compiled import slices
from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import EVERY_TARGET, Annotations
from assessment.scoring.terms.ontology import Ontology

PARSED_FORMAT = "1"
_PROTEINS_PER_WRITE = 1000


def write_parsed(path: Path, predictions: Annotations, ontology: Ontology) -> None:
    """Parquet with one row per target: its terms and scores as lists.

    Terms are numbers, and the file's metadata lists the ID that each number stands for.
    """

    def lists(piece: slice) -> pl.DataFrame:
        part = predictions.take(piece)
        rows, owners = part.rows, pl.Series(part.owners).set_sorted()
        table = pl.DataFrame(
            {"owner": owners, "terms": part.terms[rows], "scores": part.scores[rows]}
        )
        table = table.group_by("owner", maintain_order=True).agg("terms", "scores")
        return table.select(
            target=part.proteins.series.gather(table["owner"]), terms="terms", scores="scores"
        )

    pl.concat(map(lists, slices(len(predictions), _PROTEINS_PER_WRITE))).write_parquet(
        path,
        compression_level=1,
        row_group_size=2000,
        statistics=False,
        metadata={"cafa_format": PARSED_FORMAT, "terms": "\n".join(ontology.terms.to_list())},
    )


def read_parsed(path: Path, ontology: Ontology, proteins: Names) -> Annotations:
    """Load the rows that apply to some proteins."""
    metadata = pl.read_parquet_metadata(path)
    if metadata["cafa_format"] != PARSED_FORMAT:
        raise ValueError(f"Parsed predictions have the unknown format {metadata['cafa_format']}.")
    is_wanted = pl.col("target").is_in(proteins.series.implode()) | (
        pl.col("target") == EVERY_TARGET
    )
    lists = pl.scan_parquet(path, glob=False).filter(is_wanted).collect(engine="streaming")
    sizes = lists["terms"].list.len().cast(pl.Int64).to_numpy()
    numbers = _numbers(ontology, metadata["terms"])
    return Annotations(
        Names(lists["target"]),
        sizes.cumsum() - sizes,
        sizes.cumsum(),
        numbers.take(lists["terms"].explode(empty_as_null=False).to_numpy()),
        lists["scores"].explode(empty_as_null=False).to_numpy(writable=True),
    )


@lru_cache(maxsize=2)  # a challenge's files all list the same terms
def _numbers(ontology: Ontology, listed: str) -> Ints:
    return ontology.terms.positions(listed.split("\n"))
