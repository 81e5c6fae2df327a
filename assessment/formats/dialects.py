"""What common predictors write, where it is not one row of target, term and score."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assessment.formats.blocks import Block, LineError, holds_nothing
from assessment.formats.layout import Column, Layout, excerpt, find_layout, first_lines, header_word
from assessment.scoring.arrays import Ints

_NO_SCORES = "it has no scores, so each term gets 1"
_PAIR = re.compile(r"[^\t]+\s[A-Za-z]+:\d+\|[^\s|:]*\d[^\s|:]*(\s|$)")
_MATCH = re.compile(r"[^\t]+\t[0-9A-Fa-f]{32}\t\d+\t")
_PANNZER_SCORES = ("argotppv", "rm3ppv", "hygeppv", "jacppv", "sansppv", "ppv")


@dataclass(frozen=True)
class Dialect:
    """A line holds a target in its first cell, and many terms."""

    description: str
    layout: Layout
    terms_at: int | None = None  # the cell that lists them, or None for a `term|score` in each
    fewest_cells: int = 1

    def unfold(self, block: Block) -> tuple[pl.DataFrame, Ints, int]:
        """Target, term and score as text, each row's line, and the number of lines."""
        lines = block.lines()
        table = lines.to_frame("text").with_row_index("line")[block.skip :]
        table = table.filter(~holds_nothing(table["text"]))
        text = pl.col("text")
        if self.terms_at is None and b" " in block.text:
            text = text.str.strip_chars().str.replace_all(" ", "\t", literal=True)
        table = table.with_columns(cells=text.str.split("\t"))
        cells = pl.col("cells").list
        for line, cut in table.filter(cells.len() < self.fewest_cells)["line", "text"][:1].rows():
            raise LineError(line, f"the row is cut short. It reads {excerpt(cut)}.")
        if self.terms_at is None:
            items, parts = cells.slice(1), pl.col("item").str.split_exact("|", 1).struct
            values = {"term": parts[0], "score": parts[1]}
        else:
            items = cells.get(self.terms_at, null_on_oob=True).str.extract_all(r"[A-Za-z]+:\d+")
            values = {"term": pl.col("item"), "score": pl.lit("1")}
        rows = table.select("line", target=cells.first().str.extract(r"(\S+)"), item=items)
        rows = rows.explode("item", empty_as_null=False).filter(
            pl.col("item").str.contains(":", literal=True)
        )
        numbers = rows["line"].to_numpy().astype(np.int32)
        return rows.select("target", **values), numbers, len(lines)


def find_dialect(block: bytes) -> Dialect | None:
    lines = first_lines(block)
    plain = Layout("\t", {}, is_strict=True)
    for number, line in enumerate(lines):
        words = [header_word(cell) for cell in line.split("\t")]
        listed = [place for place, word in enumerate(words) if word in ("gos", "goterms")]
        if words[0] in ("query", "queryname") and listed and "seed" in words[1]:
            above = replace(plain, first_row=number + 1, explained_lines=set(range(1, number + 2)))
            return Dialect(f"eggNOG-mapper: {_NO_SCORES}", above, listed[0], listed[0] + 2)
        if _MATCH.match(line):
            return Dialect(f"InterProScan: {_NO_SCORES}", replace(plain, first_row=number), 13, 11)
        if _PAIR.match(line):
            return Dialect("DeepGOPlus: a target, then term|score for each term", plain)
    return None


def pannzer_layout(name: str, block: bytes) -> Layout | None:
    """PANNZER2 leaves `GO:` off its terms. Its raw scores are unbounded, and its PPVs are not."""
    if not re.search(rb"(?i)\bqpid\b.*\bgoid\b", block[:10_000]):
        return None
    term = Column("term", ("goid",), re.compile(r"(GO:)?\d+").fullmatch)
    columns = [Column("target", ("qpid",)), term, Column("score", _PANNZER_SCORES)]
    layout = find_layout(name, block, columns)
    return layout if layout.header else None


def with_go_prefix(terms: pl.Series) -> pl.Series:
    """A spreadsheet also drops the leading zeros."""
    return "GO:" + terms.str.strip_prefix("GO:").str.zfill(7)
