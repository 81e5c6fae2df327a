"""Inputs for the benchmarks: the real GO and IA weights, with real or generated predictions."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from xopen import xopen

from assessment.formats.challenge.fasta import write_fasta
from assessment.formats.challenge.folder import FILES, ChallengeFiles
from assessment.formats.writing import write_table, write_weights
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.terms.propagation import propagate
from benchmarks.rivals import WORK


@dataclass(frozen=True)
class Workload:
    truth: Path
    predictions: Path  # alone in its folder, as the other evaluators need


class Workloads:
    """Files are made once and kept. They are uncompressed, as the other evaluators need."""

    def __init__(self, cafa3: Path, seed: int = 0) -> None:
        self.cafa3 = cafa3
        self.files = ChallengeFiles.in_folder(cafa3)
        self.seed = seed
        self.folder = WORK / f"inputs-{seed}"
        self.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def ontology(self) -> Path:
        return _unpacked(self.files.path("ontology"), self.folder / "go.obo")

    @cached_property
    def ia(self) -> Path:
        assert self.files.weights is not None
        write_weights(self.folder / "ia.tsv", self.files.weights, self.files.ontology)
        return self.folder / "ia.tsv"

    def gopredsim(self) -> Workload:
        source = next((self.cafa3 / "predictions").glob("gopredsim*"))
        unpacked = _unpacked(source, self.folder / "gopredsim" / "gopredsim.tsv")
        return Workload(self.files.path("truth"), unpacked)

    def generated(self, targets: int, rows: int, in_truth: int, shuffled: bool = False) -> Workload:
        """The truth is that of training proteins, drawn at random."""
        name = f"{targets}x{rows}-{in_truth}{'-shuffled' * shuffled}"
        workload = Workload(self.folder / f"{name}-truth.tsv", self.folder / name / "made.tsv")
        if workload.truth.exists():
            return workload
        random = np.random.default_rng(self.seed)
        names = pl.Series([f"T9606{number:07d}" for number in range(targets)])
        training = self.files.training
        truth = training.take(random.choice(np.flatnonzero(training.sizes), in_truth, False))
        scored = names.gather(random.choice(targets, in_truth, replace=False))
        table = self.predictions(names, rows, random)
        table = table.sample(fraction=1, shuffle=True, seed=self.seed) if shuffled else table
        workload.predictions.parent.mkdir(exist_ok=True)
        table.write_csv(
            workload.predictions, separator="\t", include_header=False, float_precision=3
        )
        truth.to_frame(self.files.ontology).select(scored.gather(truth.owners), "term").write_csv(
            workload.truth, separator="\t", include_header=False
        )
        return workload

    def entries(self, count: int) -> list[Path]:
        """Different files of a million rows each, for the real targets."""
        paths = [self.folder / "entries" / f"entry-{number}.tsv" for number in range(count)]
        if missing := [number for number, path in enumerate(paths) if not path.exists()]:
            paths[0].parent.mkdir(exist_ok=True)
            names = self.files.targets.series
            rows = -(-1_000_000 // len(names))
            table = self.predictions(names, rows, np.random.default_rng(self.seed))
            for number in missing:
                own = table.with_columns(
                    names.shuffle(number).gather(np.arange(len(table)) // rows).alias("target"),
                    pl.col("score").shuffle(number),
                )
                own.write_csv(
                    paths[number], separator="\t", include_header=False, float_precision=3
                )
        return paths

    def tenfold(self) -> Path:
        """A challenge folder of 200,000 targets, with ten times CAFA3's benchmark and training set.

        Each protein is a copy of a real one under another name.
        """
        folder, files = self.folder / "tenfold", self.files
        if (folder / "knowledge.tsv").exists():
            return folder
        folder.mkdir(exist_ok=True)
        shutil.copy(self.ontology, folder / "ontology.obo")

        def copies(table: pl.DataFrame, count: int) -> pl.DataFrame:
            renamed = (
                pl.format("{}x{}", pl.nth(0), pl.lit(n)).alias(table.columns[0])
                for n in range(count)
            )
            return pl.concat(table.with_columns(name) for name in renamed)

        many = -(-200_000 // len(files.targets))
        write_fasta(
            folder / "targets.fasta",
            copies(files.target_sequences["protein", "sequence"], many).rows(),
        )
        write_fasta(
            folder / "train.fasta", copies(files.train_sequences["protein", "sequence"], 10).rows()
        )
        for role, count in {"taxa": many, "train_terms": 10, "truth": 10, "knowledge": 10}.items():
            table = pl.read_csv(
                files.path(role), separator="\t", has_header=False, infer_schema=False
            )
            write_table(folder / FILES[role], copies(table, count))
        return folder

    def for_targets_of(self, folder: Path, rows: int) -> Path:
        """So many rows for each target of a challenge folder."""
        path = self.folder / f"{folder.name}-{rows}.tsv"
        if not path.exists():
            names = ChallengeFiles.in_folder(folder).targets.series
            table = self.predictions(names, rows, np.random.default_rng(self.seed))
            table.write_csv(path, separator="\t", include_header=False, float_precision=3)
        return path

    def predictions(self, names: pl.Series, rows: int, random: np.random.Generator) -> pl.DataFrame:
        ontology, choices = self.files.ontology, self.term_lists(rows, random)
        terms = choices[np.arange(len(names)) % len(choices)].ravel()
        return pl.DataFrame(
            {
                "target": names.gather(np.repeat(np.arange(len(names)), rows)),
                "term": ontology.terms.series.gather(terms),
                "score": scores(len(terms), random),
            }
        )

    def term_lists(self, rows: int, random: np.random.Generator) -> Ints:
        """4,000 lists, none with a term twice. Like a real method's, they favour common terms."""
        ontology = self.files.ontology
        usage = np.bincount(propagate(self.files.training, ontology).terms, minlength=len(ontology))
        odds = np.sqrt(usage + 0.1)
        return np.array(
            [
                random.choice(len(odds), rows, replace=False, p=odds / odds.sum())
                for _ in range(4000)
            ]
        )


def scores(count: int, random: np.random.Generator) -> Floats:
    return np.asarray(np.ceil(random.beta(0.7, 2, count) * 1000).clip(1) / 1000)


def _unpacked(source: Path, path: Path) -> Path:
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with xopen(source, "rb") as packed, path.open("wb") as file:
            shutil.copyfileobj(packed, file)
    return path
