"""Count the rows of proteins that are not wanted, without splitting them into cells.

A full submission has many times the proteins of a benchmark. In a block whose every line is a
target, one term and a score from 0 to 1, no row can be refused, so those rows need no closer look.
"""

import string
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from assessment.formats.predictions.checking import CheckedBlock
from assessment.formats.text.blocks import NEWLINE, RETURN, Block, Bytes
from assessment.formats.text.report import EXAMPLES
from assessment.scoring.arrays import Ints
from assessment.scoring.compiled import index, kernel
from assessment.scoring.names import ABSENT, Names

_USUAL_ORDER = {"target": 0, "term": 1, "score": 2}
_PROBES = 16
_BYTES_PER_RUN = 200  # on average. Shorter runs would cost more than they save.
_IN_NAME = np.isin(np.arange(256), list(f"{string.ascii_letters}{string.digits}_.:-".encode()))
_ZERO, _ONE, _NINE, _POINT = b"019."


def check_wanted_rows(
    block: Block, wanted: Names, reason: str, check: Callable[[Block], CheckedBlock]
) -> CheckedBlock:
    """Gives what `check(block)` would. That notes the rows of other proteins under `reason`."""
    layout, text = block.layout, block.text
    is_usual = layout.positions == _USUAL_ORDER and not (layout.name or block.skip)
    if not is_usual or _is_mostly_wanted(block, wanted):
        return check(block)
    runs = _runs_of_one_target(np.frombuffer(text, np.uint8), ord(layout.separator), _IN_NAME)
    if not len(runs):
        return check(block)
    starts, name_ends, ends, sizes = runs.T
    names = pl.Series(_pieces(text, starts, name_ends)).cast(pl.String)
    is_kept = wanted.positions(names) != ABSENT
    is_kept[np.flatnonzero(~is_kept)[:EXAMPLES]] = True  # for the report to quote
    checked = check(Block(b"".join(_pieces(text, starts[is_kept], ends[is_kept])), layout))

    numbers = np.flatnonzero(np.repeat(is_kept, sizes)).astype(np.int32) + 1
    line_count = int(sizes.sum())
    notes = {
        name: (
            count + (line_count - len(numbers)) * (name == reason),
            [(int(numbers[line - 1]), quoted) for line, quoted in examples],
        )
        for name, (count, examples) in checked.notes.items()
    }
    return replace(
        checked,
        lines=numbers[checked.lines - 1],
        notes=notes,
        line_count=line_count,
        rows_read=line_count,
        last_row_line=line_count,
    )


def _is_mostly_wanted(block: Block, wanted: Names) -> bool:
    text, separator = block.text, block.layout.separator.encode()
    starts = (text.rfind(b"\n", 0, len(text) * n // _PROBES) + 1 for n in range(_PROBES))
    names = [text[at : at + 100].partition(separator)[0].decode(errors="replace") for at in starts]
    return bool(np.mean(wanted.positions(names) != ABSENT) > 0.5)


def _pieces(text: bytes, starts: Ints, ends: Ints) -> list[bytes]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


@kernel
def _runs_of_one_target(text: Bytes, separator: int, in_name: Bytes) -> Ints:
    """Columns: a run's start, its name's end, its own end, and its lines.

    It has no rows if any line is in doubt, or if the runs are short.
    """
    runs, count, at = np.empty((len(text) // _BYTES_PER_RUN + 1, 4), np.int64), 0, 0
    if text[-1] != NEWLINE:  # which stops every loop below
        return runs[:0]
    name, name_length = 0, -1
    while at < len(text):
        start = at
        while at - start < name_length and text[index(at)] == text[index(name + at - start)]:
            at += 1
        if at - start != name_length or text[index(at)] != separator:
            while in_name[text[index(at)]]:
                at += 1
            if at == start or text[index(at)] != separator or count == len(runs):
                return runs[:0]
            name, name_length = start, at - start
            runs[count] = start, at, 0, 0
            count += 1
        term = at = at + 1
        while in_name[text[index(at)]]:
            at += 1
        if at == term or text[index(at)] != separator:
            return runs[:0]
        first = text[index(at + 1)]
        if first != _ZERO and first != _ONE:
            return runs[:0]
        at += 2
        if text[index(at)] == _POINT:
            at, highest = at + 1, _NINE if first == _ZERO else _ZERO
            while _ZERO <= text[index(at)] <= highest:
                at += 1
        at += text[index(at)] == RETURN
        if text[index(at)] != NEWLINE:
            return runs[:0]
        at += 1
        runs[count - 1, 2] = at
        runs[count - 1, 3] += 1
    return runs[:count]
