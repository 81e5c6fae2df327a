"""A challenge folder: the files that define a challenge, each read when first needed."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from assessment.formats.challenge import tables
from assessment.formats.challenge.fasta import read_fasta, read_headers
from assessment.formats.challenge.network import read_network
from assessment.formats.challenge.obo import read_ontology
from assessment.formats.challenge.release import read_annotations, read_electronic, read_release
from assessment.formats.challenge.screen import read_screen, read_screen_term
from assessment.formats.challenge.species import TAXON_IN_CAFA_ID, describe_species
from assessment.formats.predictions.reader import PredictionReader
from assessment.formats.text.report import Report
from assessment.formats.text.sources import is_litter, open_source, stem
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.benchmark import Benchmark
from assessment.scoring.errors import InputError
from assessment.scoring.names import Names
from assessment.scoring.protocol import PROTOCOLS, Protocol, named_protocol
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.information import information_accretion
from assessment.scoring.terms.ontology import Ontology

FILES = {
    "ontology": "ontology.obo",
    "targets": "targets.fasta",
    "target_list": "targets.txt",
    "id_map": "id_map.tsv",
    "taxa": "taxa.tsv",
    "species": "species.tsv",
    "train_sequences": "train.fasta",
    "train_terms": "train_terms.tsv",
    "electronic": "electronic.tsv",
    "network": "network.tsv",
    "aliases": "aliases.tsv",
    "truth": "truth.tsv",
    "knowledge": "knowledge.tsv",
    "ia": "ia.tsv",
    "known": "known.tsv",
    "terms": "terms.txt",
    "public": "public.txt",
    "screen": "screen.tsv",
    "screen_term": "term.txt",
    "ids": "ids.tsv",
    "example": "example.tsv",
    "identities": "identities.tsv",
    "sources": "sources.json",
    "protocol": "protocol.json",
}
_ALIKE = (["tsv", "csv", "txt", "tab", "parquet"], ["fasta", "fa", "faa"])
_PACKED = ("", ".gz", ".bz2", ".xz", ".zst", ".zip")


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and not is_litter(path.name))


def folder_name(role: str, path: Path) -> str:
    """What a file is called in a challenge folder."""
    return FILES[role] + (path.suffix.lower() if path.suffix.lower() in _PACKED else "")


def method_names(paths: list[Path]) -> dict[Path, str]:
    """Each file's stem or, where stems are alike, its whole name."""
    stems = [stem(path.name).casefold() for path in paths]
    return {
        path: stem(path.name) if stems.count(alike) == 1 else path.name
        for path, alike in zip(paths, stems, strict=True)
    }


def find_files(folder: Path) -> dict[str, Path]:
    """A folder's files, by their role in FILES."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. If it is an archive, unpack it.")
    found = {}
    for role, name in FILES.items():
        base, _, kind = name.rpartition(".")
        kinds = next((alike for alike in _ALIKE if kind in alike), [kind])
        spellings = [f"{base}.{one}{ending}" for one in kinds for ending in _PACKED]
        paths = [path for path in files_in(folder) if path.name.lower() in spellings]
        if len(paths) > 1:
            raise InputError(f"{folder} has both {paths[0].name} and {paths[1].name}. Keep one.")
        if paths:
            found[role] = paths[0]
    return found


def read_protocol(path: Path) -> Protocol:
    """JSON with the `name` of a protocol, and any settings that differ from it."""
    with open_source(path) as source:
        try:
            settings = dict(json.loads("".join(source.lines())))
        except (TypeError, ValueError) as error:
            raise InputError(f"{path.name} is not a JSON object of settings: {error}.") from None
    return PROTOCOLS.get(str(settings.get("name")), Protocol()).changed(settings)


@dataclass
class ChallengeFiles:
    """`paths` are keyed by role. `reports` gathers what was dropped from each file read so far."""

    paths: dict[str, Path]
    protocol: Protocol
    where: str = "The challenge"
    reports: list[Report] = field(default_factory=list)

    @classmethod
    def in_folder(cls, folder: Path, protocol: str | Protocol | None = None) -> "ChallengeFiles":
        paths = find_files(folder)
        usual = "cafa-pi" if "screen_term" in paths else "cafa3"
        own = paths.pop("protocol", None)
        chosen = protocol or (read_protocol(own) if own else usual)
        return cls(paths, named_protocol(chosen), str(folder))

    def path(self, role: str) -> Path:
        if role not in self.paths:
            raise InputError(f"{self.where} has no {FILES[role]}. Add that file.")
        return self.paths[role]

    @property
    def is_screen(self) -> bool:
        return "screen_term" in self.paths or "screen" in self.paths

    @cached_property
    def ontology(self) -> Ontology:
        if self.is_screen:
            return read_screen_term(self.path("screen_term"))
        return read_ontology(self.path("ontology"))

    @cached_property
    def target_sequences(self) -> pl.DataFrame:
        return read_fasta(self.path("targets"))

    @cached_property
    def _target_headers(self) -> pl.DataFrame:
        return read_headers(self.path("targets"))

    @cached_property
    def train_sequences(self) -> pl.DataFrame:
        return read_fasta(self.path("train_sequences"))

    @cached_property
    def targets(self) -> Names:
        """From the first of targets.txt, targets.fasta, ids.tsv, taxa.tsv and the truth."""
        if "targets" in self.paths and "target_list" not in self.paths:
            return Names.among(self._target_headers["protein"])
        listings = (self.paths[r] for r in ("target_list", "ids", "taxa") if r in self.paths)
        listing = next(listings, None)
        if not listing and not self.paths.keys() & {"truth", "screen"}:
            self.path("targets")
        return tables.read_proteins(listing) if listing else self.truth.proteins

    @cached_property
    def species(self) -> pl.DataFrame:
        """Columns: target, taxon, name, domain. A taxon comes from taxa.tsv, `OX=` or a CAFA ID."""
        if "taxa" in self.paths:
            taxa = tables.read_taxa(self.paths["taxa"])
        elif "targets" in self.paths:
            taxon = pl.coalesce("taxon", TAXON_IN_CAFA_ID)
            taxa = self._target_headers.rename({"protein": "target"}).select("target", taxon)
        else:
            taxa = self.targets.series.to_frame("target").with_columns(taxon=TAXON_IN_CAFA_ID)
        return describe_species(taxa.drop_nulls(), self.paths.get("species"))

    @cached_property
    def train_terms(self) -> tables.Table:
        """The rows with evidence that the protocol accepts."""
        return read_release(self.path("train_terms"), self.ontology, self.protocol.evidence).table

    @cached_property
    def training(self) -> Annotations:
        """The t0 annotations, not propagated."""
        return self._annotations(self.train_terms)

    @cached_property
    def accessions(self) -> pl.DataFrame:
        """Columns: target, and protein for each name that t0's files may give it, its own too."""
        targets = self.targets.series.to_frame("target")
        names = [targets.with_columns(protein="target")]
        if "id_map" in self.paths:
            given = tables.read_id_map(self.paths["id_map"])
            names += [given, given.select(target="protein", protein="target")]
        return pl.concat(names).join(targets, "target", "semi").unique().sort(pl.all())

    @cached_property
    def electronic(self) -> Annotations:
        """Of the targets and the training proteins, by accession. Not propagated."""
        path, proteins = self.path("electronic"), self._t0_proteins
        table = read_electronic(path, self.ontology, self.protocol.evidence, proteins)
        if table.rows.is_empty():
            raise InputError(
                f"{path.name} has no electronic annotation of a target or a training protein, such "
                f"as “{proteins[0]}”. If it names the targets by accession, add id_map.tsv."
            )
        return self._annotations(table)

    @cached_property
    def network(self) -> pl.DataFrame:
        """Columns: protein, partner, weight. Each link stands once."""
        return read_network(self.path("network"), self.paths.get("aliases"), self._t0_proteins)

    @cached_property
    def _t0_proteins(self) -> pl.Series:
        trained = [self.training.proteins.series] if "train_terms" in self.paths else []
        return pl.concat([self.accessions["protein"], *trained]).unique(maintain_order=True)

    @cached_property
    def truth(self) -> Annotations:
        if self.is_screen:
            return read_screen(self.path("screen"), self.paths.get("ids"))
        return self._annotations(self._read("truth"))

    @cached_property
    def weights(self) -> Floats | None:
        if "ia" in self.paths:
            weights, report = tables.read_weights(self.paths["ia"], self.ontology)
            self.reports.append(report)
            return weights
        if "train_terms" in self.paths and not self.is_screen:
            return information_accretion(self.training, self.ontology)
        return None

    def benchmark(self, proteins: Names | None = None) -> Benchmark:
        """The proteins among `proteins`, or all but those that a live board was scored on."""
        truth, ontology = self.truth, self.ontology
        if proteins is None and "public" in self.paths:
            public = tables.read_proteins(self.paths["public"]).series
            proteins = Names(
                truth.proteins.series.filter(~truth.proteins.series.is_in(public.implode()))
            )
        if proteins is not None:
            truth = truth.take(np.flatnonzero(proteins.positions(truth.proteins.series) >= 0))
        known, knowledge = self.paths.get("known"), self.paths.get("knowledge")
        benchmark = Benchmark(
            ontology,
            self.protocol,
            truth,
            self.weights,
            self._annotations(self._read("known")) if known else None,
            self._terms_of_interest(),
            tables.read_knowledge(knowledge, ontology) if knowledge else None,
            self.species,
            self.is_screen,
        )
        if not benchmark.aspects:
            raise InputError(
                "No protein is left to score. A protein needs a true term that counts"
                + (", and must be in the list of proteins" if proteins is not None else "")
                + (", and must be in knowledge.tsv." if knowledge else ".")
            )
        if (
            not known
            and benchmark.knowledge is not None
            and "PK" in benchmark.knowledge["knowledge"]
        ):
            raise InputError(
                f"{self.where} has Partial Knowledge proteins, but no known.tsv. "
                "Add it, with the terms that they had at t0."
            )
        return benchmark

    def reader(self, targets: Names | None, are_all_targets: bool = True) -> PredictionReader:
        implied_term = self.ontology.terms[0] if self.is_screen else None
        return PredictionReader(
            self.ontology, targets, self.protocol.term_cap, implied_term, are_all_targets
        )

    def _read(self, role: str) -> tables.Table:
        return read_annotations(self.path(role), self.ontology, self.protocol.evidence)

    def _annotations(self, table: tables.Table) -> Annotations:
        self.reports.append(table.report)
        return table.annotations(self.ontology)

    def _terms_of_interest(self) -> Ints | None:
        if "terms" not in self.paths:
            return None
        terms, report = tables.read_terms(self.paths["terms"], self.ontology)
        self.reports.append(report)
        return terms
