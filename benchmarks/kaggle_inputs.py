"""A challenge of the size of Kaggle's CAFA6, or a share of it, and uploads for it."""

import shutil
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from assessment.formats.challenge.fasta import write_fasta
from assessment.formats.writing import write_table
from assessment.scoring.compiled import slices
from assessment.scoring.protocol import PROTOCOLS
from benchmarks.workloads import Workloads, scores

TARGETS, SPECIES, BENCHMARK, TEAMS = 224_309, 8_000, 20_000, 2_000
# Rows for each target. At full size they come to 1.9, 42 and 300 million.
ROWS = {"usual": 9, "large": 188, "full": 1_338}


class KaggleInputs:
    """Files are made once and kept."""

    def __init__(self, workloads: Workloads, share: float) -> None:
        self._workloads, self._share = workloads, share
        self._top = workloads.folder / f"kaggle-{share:g}"
        self.teams = round(TEAMS * share)
        self.targets = pl.Series([f"K{number:06d}" for number in range(round(TARGETS * share))])

    @cached_property
    def folder(self) -> Path:
        """A benchmark protein has a training protein's terms. In PK, half of them are known."""
        folder, files = self._top / "challenge", self._workloads.files
        if (folder / "protocol.json").exists():
            return folder
        folder.mkdir(parents=True, exist_ok=True)
        random, ontology, count = self._random(), files.ontology, len(self.targets)
        shutil.copy(self._workloads.ontology, folder / "ontology.obo")
        shutil.copy(files.path("train_terms"), folder)
        sequences = files.train_sequences["sequence"].sample(count, with_replacement=True, seed=0)
        write_fasta(folder / "targets.fasta", zip(self.targets, sequences, strict=True))

        taxa = 100_000 + np.arange(round(SPECIES * self._share))
        odds = 1 / np.arange(1, len(taxa) + 1) ** 1.2
        own = np.append(taxa, random.choice(taxa, count - len(taxa), p=odds / odds.sum()))
        write_table(
            folder / "taxa.tsv",
            pl.DataFrame({"target": self.targets, "taxon": random.permutation(own)}),
        )
        species = [
            (t, f"Species {t}", "eukarya" if t % 4 != 3 else "prokarya") for t in taxa.tolist()
        ]
        write_table(folder / "species.tsv", pl.DataFrame(species, orient="row"))

        donors = np.flatnonzero(files.training.sizes)
        truth = files.training.take(random.choice(donors, len(self.benchmark), replace=False))
        aspects = np.array(list(ontology.aspects))[ontology.aspect_numbers[truth.terms[truth.rows]]]
        table = truth.to_frame(ontology).with_columns(
            target=self.benchmark.gather(truth.owners),
            aspect=pl.Series(aspects),
            group=pl.Series(
                random.choice(["NK", "LK", "PK"], len(truth), p=[0.15, 0.25, 0.6])
            ).gather(truth.owners),
        )
        is_known = (pl.col("group") == "PK") & (
            pl.int_range(pl.len()).over("target", "aspect") % 2 == 1
        )
        write_table(folder / "truth.tsv", table.select("target", "term"))
        write_table(folder / "known.tsv", table.filter(is_known).select("target", "term"))
        write_table(
            folder / "knowledge.tsv",
            table.select("target", "aspect", "group").unique(maintain_order=True),
        )
        (folder / "protocol.json").write_text(PROTOCOLS["cafa6"].to_json())
        return folder

    @cached_property
    def benchmark(self) -> pl.Series:
        return self.targets.sample(round(BENCHMARK * self._share), seed=self._workloads.seed)

    def for_every_target(self, size: str) -> Path:
        """In the worst order: each stretch of the file has a few rows of every target."""
        if (path := self._top / f"{size}.tsv").exists():
            return path
        random, terms = self._random(), self._workloads.files.ontology.terms.series
        lists, count = self._workloads.term_lists(ROWS[size], random), len(self.targets)
        self._top.mkdir(exist_ok=True)
        with (draft := path.with_suffix(".draft")).open("wb") as file:
            for columns in slices(ROWS[size], 10):
                order = random.permutation(count * (columns.stop - columns.start))
                owners = order % count
                table = {
                    "target": self.targets.gather(owners),
                    "term": terms.gather(
                        lists[owners % len(lists), columns.start + order // count]
                    ),
                    "score": scores(len(order), random),
                }
                pl.DataFrame(table).write_csv(
                    file, separator="\t", include_header=False, float_precision=3
                )
        return draft.replace(path)

    def small(self, team: int, rows: int) -> bytes:
        """True terms of the benchmark's proteins, so that every team's score differs."""
        table = self._truth.sample(rows, seed=team)
        table = table.with_columns(score=scores(rows, np.random.default_rng(team)))
        return table.write_csv(separator="\t", include_header=False).encode()

    @cached_property
    def _truth(self) -> pl.DataFrame:
        return pl.read_csv(self.folder / "truth.tsv", separator="\t", has_header=False)

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self._workloads.seed)
