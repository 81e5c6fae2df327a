"""The layout of a table that is in none of the named layouts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from assessment.formats.text.column_choice import ColumnChoice
from assessment.formats.text.layout import (
    FREE_TEXT,
    NO_SCORES_ADVICE,
    SAMPLE_LINE_LENGTH,
    SEPARATORS,
    Column,
    Layout,
    Positions,
    excerpt,
    is_blank,
)
from assessment.formats.text.roles import ColumnError, Roles
from assessment.formats.text.sample import Sample, find_samples, key_column, split_line
from assessment.scoring.errors import InputError, NoRowsError


def find_layout(
    name: str,
    lines: list[str],
    columns: Sequence[Column],
    choice: ColumnChoice | None = None,
    separators: Iterable[str] = SEPARATORS,
) -> Layout:
    """`lines` are the file's first. `choice` is None where the user has no way to give one."""
    incomplete = []
    for sample in find_samples(lines, columns, choice or {}, separators):
        layout, roles = layout_of(name, sample, columns, choice)
        if layout.positions.keys() >= set(layout.needed):
            return layout
        if roles.is_in_order and not choice:
            incomplete.append(layout)
    for layout in incomplete[:1]:  # its first row is then refused, for the cell that it lacks
        free = (place for place in count() if place not in layout.positions.values())
        guessed = {role: next(free) for role in layout.needed if role not in layout.positions}
        return replace(layout, positions=layout.positions | guessed)
    kind = NoRowsError if all(map(is_blank, lines)) else InputError
    raise kind(_why_no_table(name, lines, columns, choice))


def layout_of(
    name: str, sample: Sample, columns: Sequence[Column], choice: ColumnChoice | None
) -> tuple[Layout, Roles]:
    try:
        roles = Roles(sample, columns, choice)
    except ColumnError as error:
        raise InputError(f"{name} {error}") from None

    def reconsider(lines: list[str]) -> Positions:
        rows = sample.rows + [
            split_line(line[:SAMPLE_LINE_LENGTH], sample.separator) for line in lines
        ]
        return Roles(replace(sample, rows=rows), columns, choice).positions

    place = roles.positions.get(key_column(columns).name, 0)
    keys = [row[place] for row in sample.rows if place < len(row)]
    first = next((row for row in sample.rows if FREE_TEXT not in row), sample.rows[0])
    layout = Layout(
        sample.separator,
        roles.positions,
        tuple(roles.needed),
        sample.header if roles.is_header_used else [],
        sample.header_line if roles.is_header_used else 0,
        sample.first_row,
        first_width=len(list(filter(None, first))),
        has_term_lists=any(re.search(r"\d[;,| ]+[A-Za-z]", key) for key in keys),
        seen=frozenset(roles.seen),
        reconsider=reconsider,
    )
    return layout, roles


def _why_no_table(
    name: str, lines: list[str], columns: Sequence[Column], choice: ColumnChoice | None
) -> str:
    content = [(number, line) for number, line in enumerate(lines, 1) if not is_blank(line)]
    wanted = ", ".join(column.name for column in columns if not column.optional)
    if not content:
        return f"{name} is empty. It needs rows of {wanted}."
    number, line = content[min(3, len(content) - 1)]
    advice = "Put the columns in that order, or name them in a header line."
    if choice:
        advice = "Check the columns that you gave: they count from 1."
    if choice is not None and "score" not in choice and "score" in wanted:
        advice += f" {NO_SCORES_ADVICE}"
    return (
        f"{name} has no rows of {wanted} that can be told apart. "
        f"Line {number:,} reads {excerpt(line)}. {advice}"
    )
