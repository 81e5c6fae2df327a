"""Read an annotation release, in a named layout or as a plain table, keeping the rows that qualify.

Nearly all of a release is electronic annotation, so each block is filtered as it is read.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from assessment.formats.challenge import gaf
from assessment.formats.challenge.evidence import (
    ElectronicCodes,
    evidence_code,
    known_evidence_code,
)
from assessment.formats.challenge.release_layouts import RELEASE_LAYOUTS
from assessment.formats.challenge.tables import ASPECT, Table, columns_for, taxon_number
from assessment.formats.text.blocks import Block, LineError, blocks_of
from assessment.formats.text.cells import TARGET
from assessment.formats.text.column_choice import ColumnChoice
from assessment.formats.text.generic import find_layout
from assessment.formats.text.layout import Column, Layout, excerpt, first_lines, title_lines
from assessment.formats.text.named import Rewrites, match_layout
from assessment.formats.text.report import EXAMPLES, BlockNotes, Report, example
from assessment.formats.text.rows import split_rows
from assessment.formats.text.sources import open_source
from assessment.formats.text.terms import TermIds, term_column, term_ids
from assessment.scoring.compiled import in_parallel
from assessment.scoring.errors import InputError
from assessment.scoring.terms.aspects import find_aspect
from assessment.scoring.terms.ontology import Ontology

COLUMNS = ("target", "term", "evidence", "date", "aspect", "taxon")
EXACT_PROTEINS = 1 << 20

_DATE = re.compile(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}.*|(19|20)\d\d[01]\d[0-3]\d")


@dataclass(frozen=True)
class Release:
    """`table` has the COLUMNS, null where the file lacks one. The rest counts what was left out."""

    table: Table
    set_aside: pl.DataFrame  # rows with accepted evidence, and the `reason` that they are left out
    rows_read: int
    proteins_read: int  # an estimate, from EXACT_PROTEINS up


def read_release(
    path: Path,
    ontology: Ontology,
    evidence: Sequence[str],
    advance: Callable[[float], None] = lambda fraction: None,
    choice: ColumnChoice | None = None,
    is_truth: bool = False,
) -> Release:
    """Without a column of evidence, every row counts. So it does in truth, but for GAF and GPAD."""
    release = _read(path, ontology, evidence, advance, choice, is_truth)
    if release.table.rows.is_empty():
        raise InputError(_why_no_rows(path.name, release.table.report, evidence))
    return release


def read_electronic(
    path: Path,
    ontology: Ontology,
    evidence: Sequence[str],
    proteins: pl.Series,
    advance: Callable[[float], None] = lambda fraction: None,
    choice: ColumnChoice | None = None,
) -> Table:
    """The rows of `proteins` that lack the `evidence` codes. There may be none."""
    return _read(path, ontology, ElectronicCodes(evidence), advance, choice, only=proteins).table


def _read(
    path: Path,
    ontology: Ontology,
    evidence: Container[str],
    advance: Callable[[float], None],
    choice: ColumnChoice | None,
    is_truth: bool = False,
    only: pl.Series | None = None,
) -> Release:
    report, kept, proteins, lines_before = Report(files=[path.name]), [], _DistinctCount(), 0
    with open_source(path) as source:
        texts = source.blocks()
        lines = first_lines(first := next(texts, b""))
        layout, rewrites = _find_layout(path, lines, ontology, choice, is_truth)
        report.note_lines("title_line", path.name, title_lines(lines, layout))

        def blocks() -> Iterator[Block]:
            for block in blocks_of(chain([first], texts), layout):
                advance(source.share_read())
                yield block

        accepted_codes = evidence if "database" in layout.positions or not is_truth else None
        sift = partial(_sift, term_ids(ontology), rewrites, accepted_codes, only)
        try:
            for piece in in_parallel(sift, blocks()):
                kept.append(piece.accepted.with_columns(pl.col("line") + lines_before))
                report.note_block(piece.notes, path.name, lines_before)
                report.rows_read += piece.row_count
                proteins.add(piece.proteins)
                lines_before += piece.line_count
        except LineError as error:
            raise error.located(path.name, lines_before) from None

    accepted = pl.concat(kept, rechunk=True)
    table = Table(path.name, accepted.filter(pl.col("reason").is_null()).drop("reason"), report)
    set_aside = accepted.drop_nulls("reason")
    for (reason,), rows in set_aside.group_by("reason"):
        shown = rows.head(EXAMPLES).select("line", "term").rows()
        report.note(reason, len(rows), [example(path.name, *row) for row in shown])
    return Release(table, set_aside, report.rows_read, proteins.count())


def read_annotations(path: Path, ontology: Ontology, evidence: Sequence[str]) -> Table:
    """Truth or known terms. A table is taken as given, but for its negated rows."""
    return read_release(path, ontology, evidence, is_truth=True).table


def dates(table: Table) -> pl.Series:
    """Only the year may come first, since 01/02/2016 could be either of two days."""
    parts = r"^(\d{4})[-/.]?(\d{2})[-/.]?(\d{2})(?:[ T].*)?$"
    found = table.rows["date"].str.replace(parts, "$1~$2~$3").str.to_date("%Y~%m~%d", strict=False)
    is_faulty = found.is_null() & table.rows["date"].is_not_null()
    table.refuse(is_faulty, "date", "is not a date. Write it like 2016-09-30 or 20160930")
    return found


def _find_layout(
    path: Path, lines: list[str], ontology: Ontology, choice: ColumnChoice | None, is_truth: bool
) -> tuple[Layout, Rewrites]:
    details = [
        Column(
            "evidence", ("evidence", "goevidencecode", "evidencecode", "code"), known_evidence_code
        ),
        Column("date", ("date", "annotationdate"), _DATE.fullmatch),
        replace(ASPECT, recognises=lambda cell: find_aspect(cell, ontology.aspects)),
        Column(
            "taxon",
            ("taxon", "taxonid", "taxid"),
            recognises=re.compile(r"(?i)\w*taxon:\d+(\|.*)?").fullmatch,
            resembles=re.compile(r"\d{2,7}(\|.*)?").fullmatch,
            hints=(r"\w*(tax|species|organism)\w*",),
        ),
    ]
    optional = [replace(column, optional=True, is_read=not is_truth) for column in details]
    columns = columns_for(path, [TARGET, term_column(ontology), *optional, gaf.QUALIFIER])
    named = match_layout(RELEASE_LAYOUTS, path.name, lines, columns, choice)
    return named or (find_layout(path.name, lines, columns, choice), {})


def _why_no_rows(name: str, report: Report, evidence: Sequence[str]) -> str:
    if report.count("other_evidence"):
        return (
            f"No row of {name} has an accepted evidence code ({', '.join(evidence)}). "
            "Give a release with such annotations, or change the protocol's evidence codes."
        )
    causes = "; ".join(f"{one.count:,} {one.description}" for one in report.findings)
    return f"{name} has no usable row ({causes or 'it is empty'}). It needs rows of target, term."


@dataclass(frozen=True)
class _SiftedBlock:
    line_count: int
    row_count: int
    proteins: NDArray[np.uint64]  # hashes
    accepted: pl.DataFrame
    notes: BlockNotes


def _sift(
    ids: TermIds,
    rewrites: Rewrites,
    evidence: Container[str] | None,
    only: pl.Series | None,
    block: Block,
) -> _SiftedBlock:
    """With no `evidence`, every code is accepted. `only` has the proteins to keep."""
    split, is_from_go = split_rows(block, ids, rewrites), "database" in block.layout.positions
    if is_from_go:
        gaf.refuse_cut_ending(block)
    rows, notes = split.table, split.notes
    if "qualifier" not in rows and not block.layout.is_strict:
        rows = rows.with_columns(qualifier=_stray_negations(block, rows["line"]))
    absent = [name for name in (*COLUMNS, "qualifier", "database", "kind") if name not in rows]
    rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    codes = {typed: evidence_code(typed) for typed in rows["evidence"].drop_nulls().unique()}
    accepted = rows
    if evidence is not None and "evidence" not in absent:
        spellings = [typed for typed, code in codes.items() if code in evidence]
        is_accepted = rows["evidence"].is_in(spellings).fill_null(False)
        accepted = rows.filter(is_accepted)
        first = rows[(~is_accepted).arg_true().head(EXAMPLES)].select("line", "evidence").rows()
        notes["other_evidence"] = len(rows) - len(accepted), [(n, c or "no code") for n, c in first]
    proteins = rows["target"].unique()
    if is_from_go:
        accepted = accepted.with_columns(gaf.proteins(accepted["target"]))
        proteins = gaf.proteins(proteins)
    if only is not None:
        accepted = accepted.filter(pl.col("target").is_in(only.implode()))
    accepted = accepted.select(
        pl.col("line").cast(pl.Int64),
        # Stripping also copies each cell, so that no row keeps its whole block in memory.
        pl.col("target", "term", "date", "aspect").str.strip_chars(),
        pl.col("evidence").replace(codes),
        _taxa(accepted),
        reason=pl.when(gaf.IS_NEGATED)
        .then(pl.lit("negated"))
        .when(gaf.IS_NO_PROTEIN)
        .then(pl.lit("not_a_protein")),
    )
    row_count = len(rows) + split.count("no_id")
    return _SiftedBlock(split.line_count, row_count, proteins.hash().to_numpy(), accepted, notes)


def _taxa(rows: pl.DataFrame) -> pl.Series:
    """The first taxon of each cell. Null for a name, and for GAF's `taxon:0`."""
    meanings = {}
    for typed in rows["taxon"].drop_nulls().unique(maintain_order=True):
        if number := re.match(r"\s*[A-Za-z_]*:?\s*(\d([\d.,\s]|[eE]\+?\d)*)", typed):
            if (taxon := taxon_number(number[1].strip())) is None:
                line = rows.filter(taxon=typed)["line"][0]
                raise LineError(line, f"{excerpt(typed)} is not an NCBI taxon ID, such as 9606.")
            meanings[typed] = taxon or None
    return rows["taxon"].replace_strict(meanings, default=None, return_dtype=pl.Int32)


def _stray_negations(block: Block, lines: pl.Series) -> pl.Series | pl.Expr:
    """A NOT in a column that otherwise holds something else, and so has no role."""
    if not re.search(rb"(?i)\bnot\b", block.text):
        return pl.lit(None, pl.String)
    separator = block.layout.separator
    word, edge = "NOT" if separator == " " else "(?i:NOT)", f"[|{separator}]"
    return block.lines(lines.to_numpy()).str.extract(f'{edge}[ "]*({word})[ "\r]*(?:{edge}|$)')


@dataclass
class _DistinctCount:
    """Estimates a number of distinct proteins from the size of their smallest hashes."""

    pieces: list[NDArray[np.uint64]] = field(default_factory=list)
    held: int = 0
    ceiling: int = 2**64 - 1

    def add(self, hashes: NDArray[np.uint64]) -> None:
        self.pieces.append(hashes[hashes <= self.ceiling])
        self.held += len(self.pieces[-1])
        if self.held > 2 * EXACT_PROTEINS:
            self.count()

    def count(self) -> int:
        smallest = pl.Series(np.concatenate(self.pieces)).unique().sort()[:EXACT_PROTEINS]
        self.pieces, self.held = [smallest.to_numpy().copy()], len(smallest)
        if self.held == EXACT_PROTEINS:
            self.ceiling = int(smallest[-1])
        return round(self.held * 2**64 / self.ceiling)
