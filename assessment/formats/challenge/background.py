"""How like its training data a challenge's benchmark is, from the files that it has."""

import numpy as np
import polars as pl

from assessment.formats.challenge import tables
from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.text import cells
from assessment.formats.text.layout import Column, is_number
from assessment.scoring import sets
from assessment.scoring.arrays import Floats, Mask
from assessment.scoring.benchmark import Benchmark
from assessment.scoring.breakdown import Background
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.terms.propagation import propagate


def read_background(files: ChallengeFiles, proteins: Names) -> Background:
    if "train_terms" not in files.paths:
        return Background()
    used = propagate(files.training, files.ontology).terms
    counts = np.bincount(used, minlength=len(files.ontology)).astype(np.float64)
    return Background(
        counts,
        _identities(files, proteins) if "identities" in files.paths else None,
        _is_unseen(files, proteins),
        _has_partner(files, proteins) if "network" in files.paths else None,
    )


def read_profile(files: ChallengeFiles, benchmark: Benchmark) -> list[sets.SetSummary]:
    training = files.training if "train_terms" in files.paths else None
    return [] if files.is_screen else sets.profile(benchmark, training)


def _has_partner(files: ChallengeFiles, proteins: Names) -> Mask:
    linked = pl.concat([files.network["protein"], files.network["partner"]]).unique()
    targets = files.accessions.filter(pl.col("protein").is_in(linked.implode()))["target"]
    return proteins.series.is_in(targets.implode()).to_numpy()


def _identities(files: ChallengeFiles, proteins: Names) -> dict[str, Floats]:
    identity = Column("identity", ("identity",), is_number)
    table = tables.Table.read(files.path("identities"), [cells.TARGET, tables.ASPECT, identity])
    values = cells.numbers(table.rows["identity"])
    table.refuse(~values.is_between(0, 1).fill_null(False), "identity", "is not from 0 to 1")
    rows = table.rows.with_columns(values, place=proteins.positions(table.rows["target"]))
    found: dict[str, Floats] = {}
    for (aspect,), own in rows.filter(pl.col("place") != ABSENT).group_by("aspect"):
        highest = found[files.ontology.aspect(aspect)] = np.zeros(len(proteins))
        np.maximum.at(highest, own["place"].to_numpy(), own["identity"].to_numpy())
    return found


def _is_unseen(files: ChallengeFiles, proteins: Names) -> Mask | None:
    seen = set(files.train_terms.rows["taxon"].drop_nulls().unique())
    if "train_sequences" in files.paths:
        seen |= set(files.train_sequences["taxon"].drop_nulls().unique())
    unseen = files.species.filter(~pl.col("taxon").is_in(list(seen)))["target"]
    return proteins.series.is_in(unseen.implode()).to_numpy() if seen else None
