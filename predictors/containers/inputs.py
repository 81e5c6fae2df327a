"""The four files that an image is given. They are written anew, from t0's data alone."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from assessment.formats.challenge.fasta import write_fasta
from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.text.sources import open_source
from assessment.scoring.terms.annotations import Annotations
from predictors.core.task import Task

# By the option that names each.
FILES = {
    "--query_file": "query.fasta",
    "--train_sequences": "train.fasta",
    "--annot_file": "annotations.gaf",
    "--graph": "ontology.obo",
}
_LETTERS = {"molecular_function": "F", "biological_process": "P", "cellular_component": "C"}


def write_inputs(task: Task, folder: Path) -> None:
    files = task.files
    query, train, annotations, graph = (folder / name for name in FILES.values())
    write_fasta(query, files.target_sequences.select("protein", "sequence").iter_rows())
    has_sequences = "train_sequences" in files.paths
    records = files.train_sequences.select("protein", "sequence") if has_sequences else None
    write_fasta(train, () if records is None else records.iter_rows())
    with open_source(files.path("ontology")) as source, graph.open("wb") as file:
        file.writelines(source.blocks())
    with annotations.open("wb") as file:
        file.write(b"!gaf-version: 2.2\n")
        for rows in _gaf_rows(files):
            rows.write_csv(file, separator="\t", include_header=False, quote_style="never")


def _gaf_rows(files: ChallengeFiles) -> Iterator[pl.DataFrame]:
    """A challenge keeps which annotations are experimental, and not always by which code."""
    yield _as_gaf(files, files.training, "EXP")
    if "electronic" in files.paths:
        yield _as_gaf(files, files.electronic, "IEA")


def _as_gaf(files: ChallengeFiles, annotations: Annotations, evidence: str) -> pl.DataFrame:
    ontology = files.ontology
    letters = [""] * len(ontology)
    for aspect, terms in ontology.aspects.items():
        letters[terms.start : terms.stop] = [_LETTERS.get(aspect, aspect)] * len(terms)
    aspects = pl.Series(letters).gather(annotations.terms[annotations.rows])
    rows = annotations.to_frame(ontology).with_columns(aspect=aspects)
    relation = pl.col("aspect").replace_strict(
        {"F": "enables", "C": "located_in"}, default="involved_in"
    )
    cells: list[str | pl.Expr] = [
        "UniProtKB",
        pl.col("target"),
        pl.col("target"),
        relation,
        pl.col("term"),
        "GO_REF:0",
    ]
    cells += [
        evidence,
        "",
        pl.col("aspect"),
        "",
        "",
        "protein",
        "taxon:1",
        "19700101",
        "CAFA",
        "",
        "",
    ]
    columns = (pl.lit(cell) if isinstance(cell, str) else cell for cell in cells)
    return rows.select(column.alias(str(place)) for place, column in enumerate(columns))
