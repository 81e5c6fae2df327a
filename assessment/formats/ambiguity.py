"""Refuse tables whose score could be read in more than one way."""

import re

from assessment.formats.cells import is_number
from assessment.formats.layout import Layout, excerpt, first_lines, header_word
from assessment.scoring.errors import InputError

_SMALLER_IS_BETTER = re.compile(r"[epq]val(ue)?|padj|fdr|rank|dist(ance)?")


def refuse_ambiguous_scores(name: str, block: bytes, layout: Layout) -> None:
    _refuse_split_decimals(name, layout)
    if layout.header or not layout.first_row:
        return
    # A line of words as wide as the table is a header, though it does not name the score.
    above = first_lines(block)[layout.first_row - 1]
    titles, row = (
        above.split(None if layout.separator == " " else layout.separator),
        layout.sample[0],
    )
    numeric = [place for place, cell in enumerate(row) if place and is_number(cell)]
    if len(titles) != len(row) or layout.positions["score"] not in numeric:
        return
    title = titles[layout.positions["score"]].strip()
    if _SMALLER_IS_BETTER.fullmatch(header_word(title)):
        raise InputError(
            f"{name}, line {layout.first_row:,}: in {excerpt(title)} a smaller number is better. "
            "Give a column named “score”, from 0 to 1, in which a larger one is."
        )
    if len(numeric) > 1 and not any(map(is_number, titles[1:])):
        choices = " or ".join(excerpt(titles[place].strip()) for place in numeric[:4])
        raise InputError(
            f"{name}, line {layout.first_row:,}: the score could be {choices}. "
            "Name the right column “score”, and the others “target” and “term”."
        )


def _refuse_split_decimals(name: str, layout: Layout) -> None:
    """`T1,GO:1,0,64` would otherwise be read as a score of 0 and an extra column."""
    if layout.separator != ",":
        return
    score = layout.positions["score"]
    rows = [row for row in layout.sample if len(row) != len(layout.header)]
    tails = ["|".join(row[score : score + 2]) for row in rows]
    if all(re.fullmatch(r"[01](\|\d*)?|\d\|\d+[eE]-\d+", tail) for tail in tails) and (
        split := next((tail for tail in tails if re.fullmatch(r"0\|\d+", tail)), None)
    ):
        raise InputError(
            f"{name} seems to use commas both between columns and in numbers, as in "
            f"{excerpt(split.replace('|', ','))}. Use a decimal point, or tabs between columns."
        )
