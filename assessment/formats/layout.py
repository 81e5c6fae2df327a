"""Work out a table's separator and columns from its first lines."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from assessment.scoring.errors import InputError

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"}
COMMENT_MARKS = ("#", "!", "```")
SAMPLE_LINES = 200


@dataclass(frozen=True)
class Column:
    name: str
    headers: tuple[str, ...]  # what a header line may call it, in lower case, letters only
    recognises: Callable[[str], object] | None = None  # tells its cells from titles and headers
    optional: bool = False
    resembles: Callable[[str], object] | None = None  # finds an optional one without a header


@dataclass(frozen=True)
class Layout:
    separator: str
    positions: dict[str, int]
    has_header: bool = False
    first_row: int = 0  # the number of lines above the table
    quoted: bool = False
    sample: list[list[str]] = field(default_factory=list)
    explained_lines: set[int] = field(default_factory=set)  # the header and comments, from 1

    def describe(self) -> str:
        order = sorted(self.positions, key=self.positions.__getitem__)
        header = ", under a header" if self.has_header else ""
        return f"{', '.join(order)}, separated by {SEPARATORS[self.separator]}{header}"


def find_layout(name: str, block: bytes, columns: Sequence[Column]) -> Layout:
    """Columns stand in the given order, unless a header names them all.

    The separator is the one under which most lines look like rows.
    """
    head = block.split(b"\n", SAMPLE_LINES)[:SAMPLE_LINES]
    lines = [line.decode(errors="replace")[:10_000].rstrip() for line in head]
    layouts = [_layout(lines, separator, columns) for separator in SEPARATORS]
    layout = max(layouts, key=lambda layout: len(layout.sample))
    if layout.sample:
        return layout
    content = [(n, line) for n, line in enumerate(lines, 1) if line and not _is_comment(line)]
    wanted = ", ".join(column.name for column in columns if not column.optional)
    if not content:
        raise InputError(f"{name} is empty. It needs rows of {wanted}.")
    number, line = content[min(3, len(content) - 1)]
    raise InputError(
        f"{name} has no rows of {wanted}. Line {number} reads {excerpt(line)}. "
        "Put the columns in that order, or name them in a header line."
    )


def excerpt(text: str) -> str:
    shown = "".join(c if c.isprintable() else "⇥" if c == "\t" else "�" for c in text[:80])
    return f"“{shown}{'…' * (len(text) > 80)}”"


def _layout(lines: list[str], separator: str, columns: Sequence[Column]) -> Layout:
    positions = {column.name: place for place, column in enumerate(columns) if not column.resembles}
    has_header, first_row = False, 0
    sample: list[list[str]] = []
    explained = {number for number, line in enumerate(lines, 1) if _is_comment(line)}
    for number, line in enumerate(lines):
        cells = _split(line, separator)
        if not sample and (named := named_positions(cells, columns)):
            positions, has_header = named, True
            explained.add(number + 1)
        elif not _is_comment(line) and _is_row(cells, positions, columns):
            first_row = first_row if sample else number
            sample.append(cells)
    for column in columns:
        if column.name not in positions and (place := _place(column, sample, positions)):
            positions[column.name] = place
    quoted = any(line.startswith('"') or f'{separator}"' in line for line in lines[first_row:])
    return Layout(separator, positions, has_header, first_row, quoted, sample, explained)


def _place(column: Column, sample: list[list[str]], taken: dict[str, int]) -> int | None:
    """The first free column in which at least half of the filled cells look the part."""
    for place, cells in enumerate(zip_longest(*sample)):
        filled = list(filter(None, cells))
        alike = list(filter(column.resembles, filled)) if column.resembles else []
        if alike and 2 * len(alike) >= len(filled) and place not in taken.values():
            return place
    return None


def _split(line: str, separator: str) -> list[str]:
    text = " ".join(line.split()) if separator == " " else line.replace("\r", "")
    return [cell.strip() for cell in next(csv.reader([text], delimiter=separator), [])]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(COMMENT_MARKS)


def _is_row(cells: list[str], positions: dict[str, int], columns: Sequence[Column]) -> bool:
    return all(
        positions[column.name] < len(cells) and column.recognises(cells[positions[column.name]])
        for column in columns
        if column.recognises
    )


def named_positions(cells: list[str], columns: Sequence[Column]) -> dict[str, int] | None:
    """Where several cells could name a column, the earliest of its `headers` wins."""
    words = [re.sub("[^a-z0-9]", "", cell.lower()) for cell in cells]
    positions = {}
    for column in columns:
        if header := next((header for header in column.headers if header in words), None):
            positions[column.name] = words.index(header)
        elif not column.optional:
            return None
    return positions
