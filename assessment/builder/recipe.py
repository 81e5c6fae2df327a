"""What a challenge or a benchmark is built from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from assessment.releases.records import Record
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import Protocol

INPUTS = {
    "ontology": ("Ontology", "An OBO file from t0. It stays frozen."),
    "t0": ("t0 release", "The annotations at the deadline: a GAF, or a table of protein and term."),
    "t1": ("t1 release", "The later annotations, in either form."),
    "targets": ("Targets", "A FASTA file, or a list of IDs."),
    "sequences": ("Sequences", "A FASTA file with the training proteins, such as Swiss-Prot."),
    "id_map": ("ID map", "Target ID and accession, if the releases name proteins otherwise."),
    "taxa": ("Taxa", "Protein and NCBI taxon ID. By default, from OX=, the CAFA ID or the GAF."),
    "taxdump": ("Taxonomy", "NCBI's taxdump.tar.gz, to name species beyond CAFA's."),
    "network": ("Network", "Interactions at t0: two accessions and a weight, or STRING's links."),
    "aliases": ("Aliases", "With STRING's links, its aliases file."),
    "ia": ("Information accretion", "Term and weight. By default, it is computed from t0."),
    "terms": ("Terms of interest", "Only these terms count."),
}


@dataclass(frozen=True)
class Recipe:
    """`paths` are keyed as in INPUTS. Without `t1` there is a challenge, but no benchmark.

    A date keeps a release's rows up to and including that day. `t0` and `t1` may be one file.
    """

    paths: dict[str, Path]
    protocol: Protocol
    t0_date: date | None = None
    t1_date: date | None = None
    with_electronic: bool = True  # a later benchmark of a challenge has no use for them
    sources: Mapping[str, Record] = field(default_factory=dict)  # of the inputs that were fetched

    def __post_init__(self) -> None:
        if "aliases" in self.paths and "network" not in self.paths:
            raise InputError("Aliases name a network's proteins, so give the network too.")
        if self.t0_date and self.t1_date and self.t1_date <= self.t0_date:
            raise InputError(
                f"The dates seem swapped: t1 ({self.t1_date}) must be after t0 ({self.t0_date})."
            )
