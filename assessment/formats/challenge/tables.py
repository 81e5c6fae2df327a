"""Read an organiser's tables: annotations, weights, groups, taxa and lists."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PosixPath

import numpy as np
import polars as pl

from assessment.formats.challenge.fasta import read_headers
from assessment.formats.text import cells
from assessment.formats.text.blocks import Block, LineError
from assessment.formats.text.cells import TARGET
from assessment.formats.text.generic import find_layout
from assessment.formats.text.layout import Column, excerpt, first_lines, is_number, title_lines
from assessment.formats.text.report import EXAMPLES, Report, example
from assessment.formats.text.rows import split_rows
from assessment.formats.text.sources import open_source
from assessment.formats.text.terms import TermIds, term_column, term_ids
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.errors import InputError
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.protocol import KNOWLEDGE
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.aspects import aspect_label, find_aspect
from assessment.scoring.terms.ontology import Ontology

ASPECT = Column("aspect", ("aspect", "namespace", "goaspect", "ontology"))
TAXON = Column(
    "taxon",
    ("taxon", "taxonid", "taxid", "taxonomyid", "species"),
    re.compile(r"(?i)(\w*taxon:)?\d[\d.,\se+]*").fullmatch,
)


class AcceptedFile(PosixPath):
    """A site's stored file. Nobody can mend it, so doubt about a column cannot refuse it."""


def columns_for(path: Path, columns: Sequence[Column]) -> list[Column]:
    return [replace(column, first_wins=isinstance(path, AcceptedFile)) for column in columns]


class Table:
    """Tidied text cells, with the line that each row came from."""

    def __init__(self, name: str, rows: pl.DataFrame, report: Report) -> None:
        self.name, self.rows, self.report = name, rows, report

    @classmethod
    def read(cls, path: Path, columns: Sequence[Column], ids: TermIds | None = None) -> "Table":
        """With `ids`, a cell may list several terms."""
        with open_source(path) as source:
            text = b"".join(source.blocks())
        layout = find_layout(path.name, lines := first_lines(text), columns_for(path, columns))
        try:
            rows = split_rows(Block(text, layout, layout.first_row), ids)
        except LineError as error:
            raise error.located(path.name, 0) from None
        report = Report(files=[path.name], rows_read=len(rows.table))
        report.note_lines("title_line", path.name, title_lines(lines, layout))
        report.note_block(rows.notes, path.name, 0)
        return cls(path.name, rows.table, report)

    def refuse(self, is_faulty: pl.Series | pl.Expr, column: str, cause: str) -> None:
        if len(faulty := self.rows.filter(is_faulty)):
            value = excerpt(str(faulty[column][0]))
            raise InputError(f"{self.name}, line {faulty['line'][0]:,}: {value} {cause}.")

    def refuse_conflicts(self, *keys: str) -> None:
        """Drop repeated rows, and refuse rows that repeat the keys with other values."""
        self.rows = self.rows.unique(pl.exclude("line"), keep="first", maintain_order=True)
        repeated = ~pl.struct(*keys).is_first_distinct()
        self.refuse(repeated, keys[0], "stands on an earlier line with another value. Keep one")

    def terms(self, ontology: Ontology) -> Ints:
        """Each row's term, or ABSENT. What is dropped or remapped goes into the report."""
        found = cells.find_terms(self.rows["term"], ontology)
        for reason, rows in (
            ("unknown_term", found.unknown),
            ("obsolete_term", found.obsolete),
            ("replaced_term", found.replaced),
        ):
            first = self.rows[rows[:EXAMPLES]].select("line", "term").rows()
            self.report.note(reason, len(rows), [example(self.name, *row) for row in first])
        self.report.rows_kept = int((found.terms != ABSENT).sum())
        if not self.report.rows_kept:
            raise InputError(
                f"No term of {self.name} is in the ontology. It has terms like "
                f"{excerpt(self.rows['term'][0])}, and the ontology like “{ontology.terms[0]}”. "
                "Check that the two files belong together."
            )
        return found.terms

    def annotations(self, ontology: Ontology) -> Annotations:
        terms = self.terms(ontology)
        proteins = Names.among(self.rows["target"])
        known = terms != ABSENT
        owners = proteins.positions(self.rows["target"])
        return Annotations.from_rows(proteins, owners[known], terms[known])


def read_weights(path: Path, ontology: Ontology) -> tuple[Floats, Report]:
    """A term that the file lacks weighs 0. A term's own row beats one for an old ID of it."""
    weight = Column(
        "weight",
        ("ia", "weight", "informationaccretion", "ic", "value"),
        resembles=is_number,
        merit=lambda typed: 1 + (not all(map(str.isdecimal, typed))),  # whole numbers are counts
    )
    table = Table.read(path, [term_column(ontology), weight], term_ids(ontology))
    values = cells.numbers(table.rows["weight"])
    # Published files hold rounding residue such as -1e-16.
    is_weight = (values.is_finite() & (values > -1e-9)).fill_null(False)
    table.refuse(~is_weight, "weight", "is not a weight. A weight is a number from 0 up")
    table.rows = table.rows.with_columns(weight=values.clip(lower_bound=0))
    table.refuse_conflicts("term")
    terms = table.terms(ontology)
    is_current = np.ones(len(terms), np.bool_)
    is_current[cells.find_terms(table.rows["term"], ontology).replaced] = False
    ranked = table.rows.with_columns(number=terms, is_current=is_current)
    ranked = ranked.filter(pl.col("number") != ABSENT).sort("is_current", "weight")
    chosen = ranked.unique("number", keep="last")
    weights = np.zeros(len(ontology))
    weights[chosen["number"].to_numpy()] = chosen["weight"].to_numpy()
    return weights, table.report


def read_knowledge(path: Path, ontology: Ontology) -> pl.DataFrame:
    """Columns: target, aspect, knowledge."""
    group = Column("knowledge", ("knowledge", "group", "type"), lambda c: c.upper() in KNOWLEDGE)
    table = Table.read(path, [TARGET, ASPECT, group])
    spellings = table.rows["aspect"].unique()
    meanings = {spelling: find_aspect(spelling, ontology.aspects) for spelling in spellings}
    aspects = table.rows["aspect"].replace_strict(meanings, return_dtype=pl.String)
    labels = ", ".join(map(aspect_label, ontology.aspects))
    table.refuse(aspects.is_null(), "aspect", f"is not an aspect of the ontology. Use {labels}")
    table.rows = table.rows.with_columns(aspects, pl.col("knowledge").str.to_uppercase())
    table.refuse(~pl.col("knowledge").is_in(list(KNOWLEDGE)), "knowledge", "is not NK, LK or PK")
    table.refuse_conflicts("target", "aspect")
    return table.rows.drop("line")


def read_taxa(path: Path) -> pl.DataFrame:
    """Columns: target, taxon."""
    table = Table.read(path, [TARGET, TAXON])
    parse_taxa(table)
    table.refuse_conflicts("target")
    return table.rows.drop("line")


def parse_taxa(table: Table) -> None:
    spellings = table.rows["taxon"].unique()
    meanings = {spelling: taxon_number(spelling) for spelling in spellings}
    taxa = table.rows["taxon"].replace_strict(meanings, return_dtype=pl.Int32)
    table.refuse((taxa <= 0).fill_null(True), "taxon", "is not an NCBI taxon ID, such as 9606")
    table.rows = table.rows.with_columns(taxa)


def taxon_number(typed: str) -> int | None:
    """Accepts `9606.0` and `9.606E+03`, but not a number that a spreadsheet has rounded."""
    if short := re.fullmatch(r"(\d)\.(\d+)[eE]\+?(\d+)", typed):
        typed = short[1] + short[2] if len(short[2]) == int(short[3]) else ""
    found = re.fullmatch(r"(?i)(?:\w*taxon:)?(\d{1,9})(?:\.0)?", typed)
    return int(found[1]) if found else None


def is_fasta(path: Path) -> bool:
    with open_source(path) as source:
        return bool(re.match(rb"(\s*[;#].*\n)*\s*>", next(source.blocks(), b"")))


def read_proteins(path: Path) -> Names:
    """The first column of a table, or the names in a FASTA file."""
    if is_fasta(path):
        return Names.among(read_headers(path)["protein"])
    column = replace(TARGET, hints=(), recognises=re.compile(r"[^\s,;]+").fullmatch)
    return Names.among(Table.read(path, [column]).rows["target"])


def read_id_map(path: Path) -> pl.DataFrame:
    """Columns: target, and protein as the releases name it."""
    target = replace(TARGET, headers=("target", "targetid", "cafaid", "cafatargetid"))
    protein = Column(
        "protein",
        ("accession", "uniprot", "uniprotid", "entry", "protein"),
        re.compile(r"[^\s,;]+").fullmatch,
    )
    rows = Table.read(path, [target, protein]).rows
    return rows.select("target", cells.tidy_targets(rows["protein"])).unique(maintain_order=True)


def read_terms(path: Path, ontology: Ontology) -> tuple[Ints, Report]:
    table = Table.read(path, [term_column(ontology)], term_ids(ontology))
    terms = table.terms(ontology)
    return np.unique(terms[terms != ABSENT]), table.report
