"""How common each term is among the examples, and among those of one species."""

from dataclasses import replace

import numpy as np
import polars as pl

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.challenge.species import TAXON_IN_CAFA_ID
from assessment.formats.challenge.tables import read_taxa
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.terms.annotations import Annotations
from predictors.core.examples import Examples


def known_taxa(files: ChallengeFiles) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Of training proteins and of targets. Columns: protein, taxon.

    The first of these counts: taxa.tsv, `OX=`, a CAFA ID, and a column of the training terms.
    """
    listed = [read_taxa(files.paths["taxa"])] if "taxa" in files.paths else []

    def first(records: pl.DataFrame, *others: pl.DataFrame) -> pl.DataFrame:
        own = records.rename({"protein": "target"})
        own = own.with_columns(pl.coalesce("taxon", TAXON_IN_CAFA_ID))
        columns = {"protein": pl.col("target"), "taxon": pl.col("taxon").cast(pl.String)}
        found = pl.concat(table.select(**columns) for table in (*listed, own, *others))
        return found.drop_nulls().unique("protein", keep="first")

    return first(files.train_sequences, files.train_terms.rows), first(files.target_sequences)


class Frequencies:
    def __init__(self, examples: Examples, taxa: pl.DataFrame, term_count: int) -> None:
        known = examples.annotations
        terms = known.terms[known.rows]
        self.overall: Floats = np.bincount(terms, minlength=term_count) / len(examples)
        taxon = _taxa_of(examples.proteins, taxa)
        self._taxa = Names.among(taxon.drop_nulls())
        species = self._taxa.positions(taxon.fill_null(""))
        self._sizes = np.bincount(species[species != ABSENT], minlength=len(self._taxa) + 1)
        pairs = pl.DataFrame({"species": species[known.owners], "term": terms})
        counts = pairs.filter(pl.col("species") != ABSENT).group_by("species", "term").len()
        self._counts = Annotations.from_rows(self._taxa, *(c.to_numpy() for c in counts))

    def in_species(self, proteins: Names, taxa: pl.DataFrame) -> tuple[Annotations, Ints]:
        """For each protein, the examples of its species that have each term, and their number."""
        taxon = _taxa_of(proteins, taxa).fill_null("")
        counts = replace(self._counts.for_proteins(Names(taxon)), proteins=proteins)
        return counts, self._sizes[self._taxa.positions(taxon)]  # ABSENT picks the last, a 0


def _taxa_of(proteins: Names, taxa: pl.DataFrame) -> pl.Series:
    named = proteins.series.to_frame("protein")
    return named.join(taxa, "protein", "left", maintain_order="left")["taxon"]
