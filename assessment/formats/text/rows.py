"""Turn a block of lines into rows, and account for every line that gives none."""

from dataclasses import dataclass, field

import polars as pl

from assessment.formats.text import cells
from assessment.formats.text.blocks import Block, LineError
from assessment.formats.text.layout import (
    BLANK,
    COMMENT_MARKS,
    FREE_TEXT,
    NO_SCORES_ADVICE,
    Layout,
    excerpt,
)
from assessment.formats.text.named import Rewrites
from assessment.formats.text.other_columns import check_other_columns, has_other_cells
from assessment.formats.text.report import EXAMPLES, BlockNotes
from assessment.formats.text.terms import TermIds, one_term_per_row


@dataclass
class BlockRows:
    """`table` has the `line` within the block, a column for each role, and a score's `value`."""

    table: pl.DataFrame
    line_count: int
    notes: BlockNotes = field(default_factory=dict)
    markers: list[tuple[int, str]] = field(default_factory=list)  # such as CAFA's END

    def drop_if_empty(self, role: str, reason: str, block: Block) -> None:
        """Programs write “-” for nothing."""
        if (is_empty := (self.table[role] == "-").fill_null(True)).any():
            self.note(reason, self.table["line"].filter(is_empty), block)
            self.table = self.table.filter(~is_empty)

    def count(self, reason: str) -> int:
        return self.notes[reason][0] if reason in self.notes else 0

    def note(self, reason: str, lines: pl.Series, block: Block) -> None:
        count, first = self.notes.get(reason, (0, []))
        shown = lines.head(EXAMPLES).to_numpy()
        first = sorted([*first, *zip(shown.tolist(), block.lines(shown), strict=True)])
        self.notes[reason] = count + len(lines), first[:EXAMPLES]


def split_rows(
    block: Block, ids: TermIds | None = None, rewrites: Rewrites | None = None, markers: str = ""
) -> BlockRows:
    """With `ids`, each row has one term. Lines that match `markers` are no rows."""
    layout = block.layout
    extra = {"first": 0} | {f"forbidden {place}": place for place in layout.forbidden}
    extra |= {"last": layout.fewest_columns - 1} if layout.fewest_columns else {}
    table = block.cells(layout.positions | extra)
    needs_look = not layout.is_strict and has_other_cells(block, table[list(layout.positions)])
    rows = BlockRows(table.with_row_index("line", offset=1)[block.skip :], len(table))
    rows.table = _tidied(rows.table, block)
    if block.may_hold("#!`"):
        is_comment = pl.any_horizontal(pl.col("first").str.starts_with(m) for m in COMMENT_MARKS)
        rows.table = rows.table.remove(is_comment)
    _drop_repeated_headers(rows, block)
    if layout.fewest_columns:
        _check_fixed_rows(rows, block, markers)
    rows.table = rows.table.drop(*extra)
    _repair_incomplete_rows(rows, block, ids, markers)
    if ids and "score" not in layout.positions:
        rows.drop_if_empty("term", "no_term", block)
    if rewrites:
        rows.table = rows.table.with_columns(**rewrites)
    if needs_look:
        rows.table, strays = check_other_columns(block, rows.table, ids)
        if len(strays):
            rows.note("other_term", strays, block)
    if ids:
        rows.table = one_term_per_row(rows.table, ids)
    return rows


def with_values(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(value=cells.numbers(table["score"])) if "score" in table else table


def incomplete_rows(table: pl.DataFrame, needed: tuple[str, ...]) -> pl.Series:
    """A mask. A score that is no number is as good as missing."""
    columns = [*needed, *["value"] * ("value" in table)]
    return table.select(pl.any_horizontal(pl.col(columns).is_null())).to_series()


def why_incomplete(row: dict[str, object], needed: tuple[str, ...], text: str) -> str:
    if missing := next((role for role in needed if row[role] is None), None):
        return (
            f"the row has no {missing}. It needs {', '.join(needed)}, "
            f"and reads {excerpt(text.strip())}. Fill it in, or delete the row."
        )
    score = str(row["score"])
    advice = "Divide percentages by 100" if score.strip().endswith("%") else "Give one from 0 to 1"
    return f"the score {excerpt(score)} is not a number. {advice}."


def _tidied(table: pl.DataFrame, block: Block) -> pl.DataFrame:
    """In a large file, terms and scores are tidied later, and only where they are not known."""
    layout = block.layout
    is_large = layout.is_strict or "score" in layout.positions
    if block.may_hold("\0'|" + ' "' * layout.is_strict + '\r"' * (not is_large)):
        others = [] if is_large else [role for role in layout.positions if role != "target"]
        tidied = [cells.null_if_empty(cells.tidy(table[role])) for role in others]
        tidied += [cells.tidy_targets(table["target"])] if "target" in table else []
        table = table.with_columns(tidied)
    has_prose = "score" in table and "term" in table and block.may_hold(" ")
    if has_prose and (is_prose := table["term"] == FREE_TEXT).any():
        # Kaggle's prose may follow its score after a mere space.
        places = is_prose.arg_true()
        scores = table["score"].gather(places).str.splitn(" ", 2).struct[0]
        table = table.with_columns(table["score"].scatter(places, scores))
    return with_values(table)


def _drop_repeated_headers(rows: BlockRows, block: Block) -> None:
    """Files that were joined repeat their header. Another header would mean another layout."""
    header, positions = block.layout.header, block.layout.positions
    if not header or ("value" in rows.table and not rows.table["value"].has_nulls()):
        return
    titles = {role: header[place] for role, place in positions.items() if place < len(header)}
    same = [pl.col(role).eq_missing(title or None) for role, title in titles.items()]
    words = [title for title in titles.values() if title]
    keys = titles.keys() & {"term", "score"}
    is_header = pl.any_horizontal(False, *(pl.col(role).is_in(words) for role in keys))
    rows.table = rows.table.remove(*same)
    for line in rows.table.filter(is_header)["line"].head(1):
        raise LineError(
            line,
            f"a second header, {excerpt(block.line(line))}, names the columns in "
            "another way. Give all the rows the same columns, under one header.",
        )


def _check_fixed_rows(rows: BlockRows, block: Block, markers: str) -> None:
    """A program writes every column, so an empty cell is meant, and a short row is cut off."""
    layout = block.layout
    if (is_odd := incomplete_rows(rows.table, ("last", *layout.needed))).any():
        odd = rows.table["line"].filter(is_odd)
        lines = _set_aside_blanks(rows, odd, block, markers)
        is_short = pl.col("text").str.count_matches("\t", literal=True) + 1 < layout.fewest_columns
        for line, text in lines.filter(is_short).head(1).rows():
            raise cut_short(line, text, layout)
        is_whole = pl.col("line").is_in(lines["line"].implode()) if len(lines) else False
        rows.table = rows.table.filter(pl.lit(~is_odd) | is_whole)
    for place, sign in layout.forbidden.items():
        is_faulty = rows.table[f"forbidden {place}"].str.contains(sign)
        for line in rows.table["line"].filter(is_faulty).head(1):
            raise LineError(
                line,
                f"the rows above are in the layout of {layout.name}, but this one is not: "
                f"{excerpt(block.line(line))}. Give all rows the same columns.",
            )
    if "score" not in layout.positions:
        rows.drop_if_empty("term", "no_term", block)
        rows.drop_if_empty("target", "no_id", block)


def cut_short(line: int, text: str, layout: Layout) -> LineError:
    return LineError(
        line,
        f"the row is not whole: {excerpt(text)}. In the layout of {layout.name}, a row has at "
        f"least {layout.fewest_columns} columns between tabs, so this one is cut short. "
        "Was the download cut off?",
    )


def _set_aside_blanks(rows: BlockRows, odd: pl.Series, block: Block, markers: str) -> pl.DataFrame:
    """Columns: line and text, of those `odd` lines that are neither blank nor markers."""
    odd = odd.filter(block.is_filled(odd.to_numpy()))
    lines = pl.DataFrame({"line": odd, "text": block.lines(odd.to_numpy())})
    if markers:
        is_marker = lines["text"].str.contains(markers)
        rows.markers += lines.filter(is_marker).rows()
        lines = lines.filter(~is_marker)
    return lines.remove(pl.col("text").str.contains(BLANK))


def _repair_incomplete_rows(
    rows: BlockRows, block: Block, ids: TermIds | None, markers: str
) -> None:
    """Take out the lines that are no rows, and split again those that use other white space."""
    layout, table = block.layout, rows.table
    if not any(table[role].has_nulls() for role in (*layout.needed, "value") if role in table):
        return
    is_odd = incomplete_rows(table, layout.needed)
    rows.table = table.filter(~is_odd)
    lines = _set_aside_blanks(rows, table["line"].filter(is_odd), block, markers)
    if ids and layout.needed == ("target", "term") and len(lines):
        bare = table.filter(is_odd).join(lines, "line").filter(_has_no_terms(layout, ids))["line"]
        if len(bare):
            rows.note("no_term", bare.sort(), block)
            lines = lines.remove(pl.col("line").is_in(bare.implode()))
    if not len(lines):
        return
    again = _split_on_white_space(lines, layout)
    for place in incomplete_rows(again, layout.needed).arg_true()[:1]:
        line, text = lines.row(place)
        # Of the two ways to split the line, the one that found more cells explains it better.
        splits = [table.filter(line=line).row(0, named=True), again.row(place, named=True)]
        split = min(splits, key=lambda row: list(row.values()).count(None))
        cause = why_incomplete(split, layout.needed, text)
        has_no_scores = ids and "score" in table and table["value"].null_count() == len(table)
        raise LineError(line, f"{cause} {NO_SCORES_ADVICE}" if has_no_scores else cause)
    rows.table = rows.table.merge_sorted(again.select(table.columns), "line")


def _has_no_terms(layout: Layout, ids: TermIds) -> pl.Expr:
    """A bare name is a row that is cut short, except among lists of terms, where it has none."""
    text = pl.col("text")
    is_whole = text.str.contains(layout.separator, literal=True) | layout.has_term_lists
    is_bare = pl.col("target").is_not_null() & pl.col("term").is_null()
    return is_bare & is_whole & ~text.str.contains(ids.pattern)


def _split_on_white_space(lines: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """A line must give as many cells as the first row, or an empty cell could go unnoticed."""
    words = pl.col("text").str.extract_all(r"\S+")
    lines = lines.with_columns(words=words)
    is_whole = pl.col("words").list.len() == layout.first_width
    if "score" in layout.positions and "term" in layout.positions:
        is_whole |= (
            pl.col("words").list.get(layout.positions["term"], null_on_oob=True) == FREE_TEXT
        )
    whole = lines.select(pl.when(is_whole).then("words")).to_series().list
    table = pl.DataFrame(
        (cells.tidy_targets if role == "target" else cells.tidy)(
            whole.get(place, null_on_oob=True).alias(role)
        )
        for role, place in layout.positions.items()
    )
    return with_values(table.with_columns(lines["line"]))
