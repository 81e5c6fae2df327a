"""Look proteins up under the names that t0's files give them."""

import polars as pl

from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import Annotations


def own_names(proteins: Names) -> pl.DataFrame:
    """The accessions of proteins that have no other name, such as training proteins."""
    return pl.DataFrame({"target": proteins.series, "protein": proteins.series})


def numbered(accessions: pl.DataFrame, proteins: Names) -> pl.DataFrame:
    """Columns: query, which is a position in `proteins`, and protein for each of its names."""
    queries = proteins.series.to_frame("target").with_row_index("query")
    return queries.join(accessions, "target", maintain_order="left_right").drop("target")


def looked_up(annotations: Annotations, accessions: pl.DataFrame, proteins: Names) -> Annotations:
    """For each of `proteins`, the rows of all its accessions."""
    names = numbered(accessions, proteins)
    found = annotations.for_proteins(Names(names["protein"]))
    owners = names["query"].to_numpy()[found.owners]
    return Annotations.from_rows(proteins, owners, found.terms[found.rows])
