"""Write a challenge folder from a recipe, for `cafa build`, the admin and the API alike."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from assessment.builder import preview
from assessment.builder.recipe import Recipe
from assessment.builder.sieve import Sieve, annotations
from assessment.builder.targets import Targets
from assessment.builder.truth import find_truth
from assessment.formats.challenge.fasta import write_fasta
from assessment.formats.challenge.folder import FILES, ChallengeFiles, folder_name
from assessment.formats.challenge.network import read_network
from assessment.formats.challenge.obo import read_ontology
from assessment.formats.challenge.release import dates, read_electronic, read_release
from assessment.formats.challenge.species import describe_species
from assessment.formats.text import cells
from assessment.formats.text.column_choice import ColumnChoice
from assessment.formats.writing import write_species, write_table, write_weights
from assessment.releases.records import as_json
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.protocol import KNOWLEDGE
from assessment.scoring.terms.information import information_accretion

Advance = Callable[[str, float], None]  # a stage, and the share of the whole that is done

_READING_SHARE = 0.6


class Builder:
    def __init__(
        self,
        recipe: Recipe,
        advance: Advance = lambda stage, done: None,
        choice: ColumnChoice | None = None,
    ) -> None:
        """`choice` names the columns of both releases."""
        self._recipe, self._paths, self._advance = recipe, recipe.paths, advance
        self._choice = choice
        advance("Reading the ontology", 0)
        self.ontology = read_ontology(recipe.paths["ontology"])

    def write(self, folder: Path) -> preview.Preview:
        """Fill an empty folder, and return its preview."""
        t0, t1, targets = self._releases["t0"], self._releases.get("t1"), self._targets
        self._advance("Applying the rules", _READING_SHARE)
        truth = t1 and find_truth(t0, t1, targets.links, self.ontology)
        self._advance("Writing the challenge folder", 0.65)
        self._write_challenge(folder)
        self._write_sources(folder)
        if truth:
            write_table(folder / FILES["truth"], truth.terms)
            write_table(folder / FILES["knowledge"], truth.knowledge)
        self._advance("Making the preview", 0.95)
        # Read back, so that the preview shows what the scorer will see.
        every_group = replace(self._recipe.protocol, groups=tuple(KNOWLEDGE))
        files = ChallengeFiles.in_folder(folder, every_group)
        sieves = {"t0": t0} | ({"t1": truth.sieve} if truth else {})
        trained = self.annotation_rows.select("taxon", target="protein").unique("target")
        species = self._species if truth else trained.join(self._taxon_names, "taxon")
        return preview.describe(self._recipe, files, sieves, species)

    @cached_property
    def annotation_rows(self) -> pl.DataFrame:
        """What `preview.annotations_per_species` counts."""
        rows = pl.concat(s.rows.with_columns(release=pl.lit(n)) for n, s in self._releases.items())
        rows = rows.update(self._targets.taxa_of_proteins(), on="protein")
        rows = rows.join(self._taxon_names, "taxon", "left").filter(pl.col("number") != ABSENT)
        return rows.select("release", "protein", "term", "taxon", species="name").unique()

    @cached_property
    def _releases(self) -> dict[str, Sieve]:
        recipe, paths = self._recipe, {n: p for n, p in self._paths.items() if n in ("t0", "t1")}
        files = dict.fromkeys(paths.values())

        def read(number: int, path: Path) -> Sieve:
            def advance(share: float) -> None:
                self._advance(
                    f"Reading {path.name}", _READING_SHARE * (number + share) / len(files)
                )

            release = read_release(
                path, self.ontology, recipe.protocol.evidence, advance, self._choice
            )
            return Sieve.of(release, self.ontology)

        whole = {path: read(number, path) for number, path in enumerate(files)}
        days = {"t0": recipe.t0_date, "t1": recipe.t1_date}
        return {name: whole[paths[name]].until(days[name]) for name in sorted(paths)}

    @cached_property
    def _targets(self) -> Targets:
        rows = (sieve.rows.select("protein", "taxon") for sieve in self._releases.values())
        return Targets(self._paths, pl.concat(rows))

    @cached_property
    def _taxon_names(self) -> pl.DataFrame:
        """Columns: taxon, name, domain."""
        targets = self._targets
        taxa = pl.concat(t.select("taxon") for t in (targets.taxa_of_proteins(), targets.annotated))
        sources = (self._paths.get(role) for role in ("species", "taxdump"))
        return describe_species(taxa.drop_nulls().unique(), *sources).sort("taxon")

    @cached_property
    def _species(self) -> pl.DataFrame:
        return self._targets.taxa.join(self._taxon_names, "taxon")

    def _write_challenge(self, folder: Path) -> None:
        """Nothing here but the taxa and the sources depends on t1."""
        ontology, targets, t0 = self.ontology, self._targets, self._releases["t0"].rows
        for role in self._paths.keys() & {"ontology", "ia", "terms"}:
            shutil.copyfile(self._paths[role], folder / folder_name(role, self._paths[role]))
        (folder / FILES["protocol"]).write_text(self._recipe.protocol.to_json())
        if self._recipe.sources:
            (folder / FILES["sources"]).write_text(as_json(self._recipe.sources))
        without_taxon = t0.filter(pl.col("taxon").is_null())
        t0 = t0.update(targets.taxa_of_proteins().join(without_taxon, "protein", "semi"), "protein")
        trained = Names.among(t0["protein"])
        if "ia" not in self._paths:
            weights = information_accretion(annotations(t0, "protein", trained), ontology)
            write_weights(folder / FILES["ia"], weights, ontology)
        for role, records in (
            ("targets", targets.sequences),
            ("train_sequences", targets.sequences_of(trained)),
        ):
            if len(records):
                write_fasta(folder / FILES[role], records.iter_rows())

        everyone = targets.names.series.to_frame()
        some_lack_sequences = len(targets.sequences) < len(targets.names)
        known = t0.filter(pl.col("number") != ABSENT).join(targets.links, "protein")
        write_species(folder / FILES["species"], self._species)
        tables = {
            "target_list": everyone if some_lack_sequences else everyone.clear(),
            "id_map": targets.links.filter(pl.col("target") != pl.col("protein")),
            "taxa": targets.taxa,
            "train_terms": t0.select("protein", "term", "evidence", "date", "aspect", "taxon"),
            "known": known.select("target", "term"),
        }
        for role, table in tables.items():
            if len(table):
                write_table(folder / FILES[role], table.unique().sort(pl.all(), nulls_last=True))

    def _write_sources(self, folder: Path) -> None:
        """What else was known at t0 of the targets and the training proteins."""
        paths, t0 = self._paths, self._releases["t0"].rows
        proteins = pl.concat([self._targets.links["protein"], t0["protein"]]).unique().sort()
        if "network" in paths:
            links = read_network(paths["network"], paths.get("aliases"), proteins)
            write_table(folder / FILES["network"], links)
        # In a release without evidence codes, every row is a training row.
        may_have_some = self._recipe.with_electronic and t0["evidence"].is_not_null().any()
        if may_have_some and len(electronic := self._electronic(proteins)):
            write_table(folder / FILES["electronic"], electronic)

    def _electronic(self, proteins: pl.Series) -> pl.DataFrame:
        """It takes a second pass, since only the first tells which proteins matter."""
        recipe, path = self._recipe, self._paths["t0"]

        def advance(share: float) -> None:
            self._advance(f"Reading the electronic annotations of {path.name}", 0.7 + share / 4)

        evidence = recipe.protocol.evidence
        table = read_electronic(path, self.ontology, evidence, proteins, advance, self._choice)
        rows = table.rows.filter(dates(table) <= recipe.t0_date) if recipe.t0_date else table.rows
        numbers = pl.Series(cells.find_terms(rows["term"], self.ontology).terms)
        terms = self.ontology.terms.series.gather(numbers.replace(ABSENT, None))
        return rows.select(protein="target", term=terms).drop_nulls().unique().sort(pl.all())
