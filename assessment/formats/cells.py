"""Split blocks of text into columns, and tidy the cells that people type in different ways."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from assessment.formats.layout import COMMENT_MARKS, Column, Layout, excerpt
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.errors import InputError
from assessment.scoring.names import ABSENT
from assessment.scoring.ontology import Ontology

TARGET = Column(
    "target",
    (
        *("target", "targetid", "entryid", "protein", "proteinid", "accession", "entry"),
        *("uniprot", "uniprotid", "query", "geneproductid", "gene", "geneid", "id"),
    ),
)
_TERM_HEADERS = ("term", "termid", "goid", "goterm", "go", "gotermid", "gotermecnumber", "hpoid")
_SCORE_HEADERS = ("score", "confidence", "probability", "prob", "prediction", "pred", "value")
SCORE = Column("score", _SCORE_HEADERS)


def term_column(ontology: Ontology) -> Column:
    def recognises(cell: str) -> bool:
        return bool(re.fullmatch(r"[A-Za-z]+(:\d+|_\d{4,})|Text", cell)) or cell in ontology.terms

    return Column("term", _TERM_HEADERS, recognises)


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", cell))


class LineError(Exception):
    """A fault in a block, which does not know how many lines came before it."""

    def __init__(self, row: int, cause: str) -> None:
        self.row, self.cause = row, cause

    def located(self, name: str, rows_before: int, unit: str = "line") -> InputError:
        return InputError(f"{name}, {unit} {rows_before + self.row + 1:,}: {self.cause}")


@dataclass(frozen=True)
class Block:
    """Whole lines of a table. `skip` of them lie above it."""

    text: bytes
    layout: Layout
    skip: int = 0

    def cells(self) -> pl.DataFrame:
        """One row for every line, so that a row's number is its line's."""
        positions = self.layout.positions
        text = self.text
        if self.skip:
            text = b"\n" * self.skip + text.split(b"\n", self.skip)[-1]
        try:
            table = pl.read_csv(
                text,
                has_header=False,
                columns=sorted(set(positions.values())),
                separator=self.layout.separator,
                quote_char='"' if self.layout.quoted else None,
                schema={str(place): pl.String for place in range(max(positions.values()) + 1)},
                encoding="utf8" if text.isascii() else "utf8-lossy",
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
            )
        except pl.exceptions.ComputeError:
            raise self._quote_error() from None
        if self.layout.quoted and len(table) != text.count(b"\n") + (not text.endswith(b"\n")):
            raise self._quote_error()
        return pl.DataFrame({name: table[str(place)] for name, place in positions.items()})

    def lines(self, rows: Ints) -> pl.Series:
        """The text of some lines, for those that did not split as expected."""
        ends = np.append(np.flatnonzero(np.frombuffer(self.text, np.uint8) == 10), len(self.text))
        if len(rows) > 1000:
            return pl.read_lines(self.text.decode(errors="replace").encode())["line"].gather(rows)
        spans = zip(np.append(0, ends + 1)[rows], ends[rows], strict=True)
        text = [self.text[start:end].decode(errors="replace") for start, end in spans]
        return pl.Series(text, dtype=pl.String)

    def may_hold(self, characters: str) -> bool:
        """A quick test that lets clean files skip all tidying."""
        suspects = set(characters) - {self.layout.separator}
        return not self.text.isascii() or any(c.encode() in self.text for c in suspects)

    def _quote_error(self) -> LineError:
        lines = self.text.decode(errors="replace").split("\n")
        odd = (row for row, line in enumerate(lines) if line.count('"') % 2 and row >= self.skip)
        row = next(odd, self.skip)
        return LineError(row, f"its quotation marks do not pair up: {excerpt(lines[row].strip())}.")


def holds_nothing(lines: pl.Series) -> pl.Series:
    """Blank lines, comments and rows of bare separators."""
    return lines.str.contains(rf'^[\s,;"\ufeff]*($|{"|".join(COMMENT_MARKS)})')


def resplit(lines: pl.Series, layout: Layout) -> pl.DataFrame:
    """Split lines on any white space, for aligned columns and files that mix tabs and spaces."""
    width = max(layout.positions.values()) + 1
    cells = lines.str.extract_groups(r"^\s*" + r"(?:(\S+)\s*)?" * width).struct.unnest()
    return pl.DataFrame({name: cells[:, place] for name, place in layout.positions.items()})


def tidy(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars(" \t\r\0\"'\u00a0\u200b\ufeff")


def tidy_targets(cells: pl.Series) -> pl.Series:
    """`P12345` for `sp|P12345|NAME`."""
    cells = tidy(cells)
    if not cells.str.contains("|", literal=True).any():
        return cells
    cell = pl.first()
    is_uniprot = cell.str.starts_with("sp|") | cell.str.starts_with("tr|")
    accession = cell.str.splitn("|", 3).struct[1]
    chosen = pl.when(is_uniprot).then(accession).otherwise(cell).alias(cells.name)
    return cells.to_frame().select(chosen).to_series()


def numbers(cells: pl.Series) -> pl.Series:
    """Null where a cell is no number. A comma inside a cell is a decimal comma."""
    if cells.dtype.is_float():
        return pl.Series(as_decimals(cells.to_numpy()))
    values = cells.cast(pl.Float64, strict=False)
    if values.null_count() == cells.null_count():
        return values
    odd = values.is_null().arg_true()
    retyped = tidy(cells.gather(odd)).str.replace(",", ".", literal=True).str.normalize("NFKC")
    return values.scatter(odd, retyped.cast(pl.Float64, strict=False))


@dataclass(frozen=True)
class FoundTerms:
    terms: Ints  # ABSENT where the ontology has no such term
    replaced: Ints  # the rows that named an alternative or a replaced ID
    obsolete: Ints
    unknown: Ints


def find_terms(cells: pl.Series, ontology: Ontology) -> FoundTerms:
    """Accepts `go:0005515` and `GO_0005515`, and follows alternative and replaced IDs."""
    terms = ontology.terms.positions(cells)
    odd = np.flatnonzero(terms == ABSENT)
    if not len(odd):
        return FoundTerms(terms, odd, odd, odd)
    spellings, meanings = ontology.spellings
    typed = tidy(cells.gather(odd))
    found = spellings.positions(typed)
    retry = np.flatnonzero(found == ABSENT)
    usual = typed.gather(retry).str.to_uppercase().str.replace("_", ":", literal=True)
    found[retry] = spellings.positions(usual)
    terms[odd] = np.where(found == ABSENT, ABSENT, meanings[found])
    is_old = found >= len(ontology)
    return FoundTerms(
        terms,
        replaced=odd[is_old & (terms[odd] != ABSENT)],
        obsolete=odd[is_old & (terms[odd] == ABSENT)],
        unknown=odd[found == ABSENT],
    )


def missing_cell(line: str, missing: str, columns: Sequence[str]) -> str:
    return f"the row has no {missing}. It needs {', '.join(columns)}, and reads {excerpt(line)}."


def as_decimals(scores: Floats) -> Floats:
    """Widen to double precision, such that a single-precision 0.35 still passes 0.35."""
    wide = scores.astype(np.float64)
    if scores.dtype.kind != "f" or scores.dtype == np.float64:
        return wide
    short = np.round(wide, min(np.finfo(scores.dtype).precision, 4))
    return np.where(short.astype(scores.dtype) == scores, short, wide)
