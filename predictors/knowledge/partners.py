"""Score terms from a protein's interaction partners."""

import polars as pl

from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import Annotations
from predictors.alignment.diamond import Hits
from predictors.alignment.transfer import transfer_terms
from predictors.knowledge.accessions import numbered


class Network:
    def __init__(self, links: pl.DataFrame) -> None:
        """`links` has the columns protein, partner and weight, with each link once."""
        turned = links.select(protein="partner", partner="protein", weight="weight")
        self._links = pl.concat([links, turned])

    def shares(self, proteins: Names, accessions: pl.DataFrame, known: Annotations) -> Annotations:
        """Among the partners that have a term in `known`, the share by weight with each term."""
        names = numbered(accessions, proteins)
        links = names.join(self._links, "protein")
        # Not even under another of its accessions is a protein its own partner.
        links = links.join(names.rename({"protein": "partner"}), ["query", "partner"], "anti")
        links = links.with_columns(subject=known.proteins.positions(links["partner"]))
        links = (
            links.filter(pl.col("subject") >= 0).group_by("query", "subject").agg(pl.max("weight"))
        )
        table = links.sort("query", "subject").cast({"query": pl.Int32, "subject": pl.Int32})
        weights = table["weight"].to_numpy(writable=True)
        return transfer_terms(Hits(proteins, known.proteins, table), weights, known)
