"""What an organiser sees before publishing, as plain JSON values."""

from collections.abc import Iterator
from pathlib import Path
from typing import NotRequired, TypedDict

import numpy as np
import polars as pl

from assessment.builder.recipe import Recipe
from assessment.builder.sieve import Sieve, Step
from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.text import cells
from assessment.formats.text.layout import excerpt
from assessment.scoring.errors import InputError, counted
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.protocol import ALL, DOMAINS, KNOWLEDGE
from assessment.scoring.sets import Sets, SetSummary, benchmark_sets, summaries, training_sets
from assessment.scoring.terms.aspects import aspect_label
from assessment.scoring.terms.depth import steps_below
from assessment.scoring.terms.ontology import Ontology

SPECIES_SHOWN = 50
_WHY_EMPTY = {
    "NK": "no target got its first annotations after t0",
    "LK": "no target that was annotated at t0 got its first annotations in another aspect",
    "PK": "no target gained a term in an aspect that it had at t0",
}


class ReleaseSummary(TypedDict):
    name: str  # t0 or t1
    file: str
    steps: list[Step]
    newest: str  # the day of its last annotation, or empty


class SpeciesSizes(TypedDict):
    sizes: list[int]  # its proteins in each set
    name: str


class TermCounts(TypedDict):
    term: str
    name: str
    species: list[dict[str, str | int | None]]  # a table, with two columns for each release


class Preview(TypedDict):
    targets: int
    releases: list[ReleaseSummary]
    sets: list[SetSummary]
    species: list[SpeciesSizes]
    cautions: list[str]
    term: NotRequired[TermCounts]


def describe(
    recipe: Recipe, files: ChallengeFiles, sieves: dict[str, Sieve], species: pl.DataFrame
) -> Preview:
    """The sets are the benchmark's groups or, before there is one, the training data."""
    ontology, is_benchmark = files.ontology, "t1" in sieves
    sets = (
        benchmark_sets(files.benchmark())
        if is_benchmark
        else training_sets(files.training, ontology)
    )
    return Preview(
        targets=len(files.targets),
        releases=[
            ReleaseSummary(name=name, file=sieve.file, steps=list(sieve.steps), newest=sieve.newest)
            for name, sieve in sieves.items()
        ],
        sets=list(summaries(sets, ontology, files.weights)),
        species=_sizes(sets, species),
        cautions=list(_cautions(recipe, files, sieves, sets)),
    )


def annotations_per_species(
    rows: pl.DataFrame | Path, ontology: Ontology, typed: str
) -> TermCounts:
    """The distinct annotations with a term or its descendants, and their proteins, per release."""
    [term] = cells.find_terms(pl.Series([typed]), ontology).terms
    if term == ABSENT:
        raise InputError(f"The ontology has no term {excerpt(typed)}.")
    rows = pl.read_parquet(rows, glob=False) if isinstance(rows, Path) else rows
    is_below = steps_below(ontology, np.arange(len(ontology)) == term) >= 0
    chosen = rows.filter(is_below[ontology.terms.positions(rows["term"])])
    counts: dict[str, pl.Expr] = {}
    for release in sorted(rows["release"].unique()):
        proteins = pl.col("protein").filter(pl.col("release") == release)
        counts |= {
            f"{release}_annotations": proteins.len(),
            f"{release}_proteins": proteins.n_unique(),
        }
    table = chosen.group_by("taxon", pl.col("species").fill_null("Unknown species")).agg(**counts)
    table = table.sort(-pl.sum_horizontal(list(counts)).cast(int), "species")
    return {
        "term": ontology.terms[term],
        "name": ontology.term_names[term],
        "species": table.to_dicts(),
    }


def _sizes(sets: Sets, species: pl.DataFrame) -> list[SpeciesSizes]:
    """For each domain and the largest species, its number of proteins in each set."""
    members = pl.concat(
        chosen.proteins.series.to_frame("target").with_columns(set=number)
        for number, chosen in enumerate(sets.values())
    ).join(species, "target")
    sizes = pl.concat_list((pl.col("set") == number).sum() for number in range(len(sets)))
    rows = []
    for name in (pl.col("domain").replace(DOMAINS), pl.col("name")):
        table = members.group_by(name.alias("label")).agg(sizes=sizes.first(), total=pl.len())
        table = table.drop_nulls().sort("total", "label", descending=[True, False])
        rows += [SpeciesSizes(sizes=n, name=label) for label, n, _ in table.rows()[:SPECIES_SHOWN]]
    return rows


def _cautions(
    recipe: Recipe, files: ChallengeFiles, sieves: dict[str, Sieve], sets: Sets
) -> Iterator[str]:
    paths, targets, t0 = files.paths, files.targets, sieves["t0"].rows
    for file, sieve in {sieve.file: sieve for sieve in sieves.values()}.items():
        if sieve.rows["evidence"].is_null().all():
            yield f"{file} has no evidence codes, so every row counts."
    if recipe.t0_date:
        yield (
            "t0 is a release cut at a date. A row's date changes when it is revised, so old "
            "knowledge can pass for new. Two releases are the stricter way."
        )
    if unseen := len(t0.filter(pl.col("number") == ABSENT)):
        yield (
            f"t0 has {counted(unseen, 'row')} with a term that the ontology lacks. Such a row is "
            "not used in training, but counts as knowledge in the aspect that it names."
        )
    if "known" not in paths:
        yield (
            f"No target is annotated at t0. Targets look like “{targets[0]}”, and the release's "
            f"proteins like “{t0['protein'][0]}”. If these are two kinds of ID, give an ID map."
        )
    if "truth" in paths:
        yield from _benchmark_cautions(recipe, targets, sets)
    elif "target_list" in paths:
        lacking = len(targets) - (len(files.target_sequences) if "targets" in paths else 0)
        yield f"Only Naive can predict the {counted(lacking, 'target')} without a sequence."
    elif "train_sequences" not in paths:
        yield "No training protein has a sequence, so Naive is the only baseline that can run."


def _benchmark_cautions(recipe: Recipe, targets: Names, sets: Sets) -> Iterator[str]:
    pools = recipe.protocol.groups
    wanted = [g for g in KNOWLEDGE if ALL in pools or any(g in pool for pool in pools)]
    scored = {key: chosen for key, chosen in sets.items() if key[1] in wanted}
    if not any(map(len, scored.values())):
        causes = "; ".join(f"{group} is empty, since {_WHY_EMPTY[group]}" for group in wanted)
        others = ", ".join(dict.fromkeys(group for (_, group), one in sets.items() if len(one)))
        raise InputError(
            f"Nothing is left to score: {causes}. Use a later t1, or the groups {others}."
        )
    for group in wanted:
        if empty := [aspect_label(a) for a, g in scored if g == group and not len(scored[a, g])]:
            yield f"{group} is empty in {', '.join(empty)}: {_WHY_EMPTY[group]} there."
    proteins = pl.concat(chosen.proteins.series for chosen in scored.values()).n_unique()
    if 2 * proteins > len(targets):
        yield (
            f"The benchmark holds {proteins:,} of {counted(len(targets), 'target')}, so the list "
            "of targets all but gives it away. A blind challenge needs many more targets."
        )
