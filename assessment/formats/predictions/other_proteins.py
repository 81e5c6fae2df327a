"""Count the rows of proteins that are not wanted, without splitting them into cells.

A full submission has many times the proteins of a benchmark. In a block whose every line is a
target, one term and a score from 0 to 1, no row can be refused, so those rows need no closer look.
"""

import string
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from assessment.formats.predictions.checking import CheckedBlock
from assessment.formats.text import sources
from assessment.formats.text.blocks import NEWLINE, RETURN, Block, Bytes
from assessment.formats.text.report import EXAMPLES
from assessment.scoring.arrays import Ints, Mask
from assessment.scoring.compiled import in_parallel, index, kernel

Check = Callable[[Block], CheckedBlock]

_USUAL_ORDER = {"target": 0, "term": 1, "score": 2}
_PROBES = 16
_BYTES_PER_RUN = 200  # on average. Shorter runs would cost more than they save.
_IN_NAME = np.isin(np.arange(256), list(f"{string.ascii_letters}{string.digits}_.:-".encode()))
_ZERO, _ONE, _NINE, _POINT = b"019."


@dataclass(frozen=True)
class _Extract:
    """Some of a stretch of plain rows, with their lines' numbers within it."""

    block: Block
    numbers: Ints
    line_count: int


def check_wanted_rows(
    check: Check, blocks: Iterable[Block], wanted: frozenset[bytes]
) -> Iterator[CheckedBlock]:
    """Gives the rows and notes that `check` would, in fewer blocks."""
    pieces = _gathered(in_parallel(partial(_extract, wanted), blocks))
    return in_parallel(lambda p: check(p) if isinstance(p, Block) else _checked(check, p), pieces)


def _extract(wanted: frozenset[bytes], block: Block) -> Block | _Extract:
    layout, text = block.layout, block.text
    is_usual = layout.positions == _USUAL_ORDER and not (layout.name or block.skip)
    if not is_usual or _is_mostly_wanted(block, wanted):
        return block
    runs = _runs_of_one_target(np.frombuffer(text, np.uint8), ord(layout.separator), _IN_NAME)
    if not len(runs):
        return block
    is_kept = np.array([text[start:end] in wanted for start, end in runs[:, :2].tolist()])
    is_kept[np.flatnonzero(~is_kept)[:EXAMPLES]] = True  # for the report to quote
    kept = b"".join(text[start:end] for start, _, end, _ in runs[is_kept].tolist())
    is_line_kept = np.repeat(is_kept, runs[:, 3])
    return _Extract(Block(kept, layout), np.flatnonzero(is_line_kept) + 1, len(is_line_kept))


def _is_mostly_wanted(block: Block, wanted: frozenset[bytes]) -> bool:
    text, separator = block.text, block.layout.separator.encode()
    starts = (text.rfind(b"\n", 0, len(text) * n // _PROBES) + 1 for n in range(_PROBES))
    return sum(text[at : text.find(separator, at)] in wanted for at in starts) > _PROBES / 2


def _gathered(pieces: Iterable[Block | _Extract]) -> Iterator[Block | _Extract]:
    """Extracts are joined, since checking a block costs some time whatever its size."""
    held: list[_Extract] = []
    for piece in pieces:
        is_full = sum(len(one.block.text) for one in held) >= sources.BLOCK_BYTES
        if held and (is_full or isinstance(piece, Block)):
            yield _joined(held)
            held = []
        if isinstance(piece, Block):
            yield piece
        else:
            held.append(piece)
    if held:
        yield _joined(held)


def _joined(extracts: list[_Extract]) -> _Extract:
    *before, line_count = np.cumsum([0, *(one.line_count for one in extracts)]).tolist()
    numbers = [one.numbers + lines for one, lines in zip(extracts, before, strict=True)]
    block = replace(extracts[0].block, text=b"".join(one.block.text for one in extracts))
    return _Extract(block, np.concatenate(numbers, dtype=np.int32), line_count)


def _checked(check: Check, extract: _Extract) -> CheckedBlock:
    checked, numbers, line_count = check(extract.block), extract.numbers, extract.line_count
    notes = {
        reason: (
            count + (line_count - len(numbers)) * (reason == "other_protein"),
            [(int(numbers[line - 1]), quoted) for line, quoted in examples],
        )
        for reason, (count, examples) in checked.notes.items()
    }
    return replace(
        checked,
        lines=numbers[checked.lines - 1],
        notes=notes,
        line_count=line_count,
        rows_read=line_count,
        last_row_line=line_count,
    )


@kernel
def _runs_of_one_target(text: Bytes, separator: int, in_name: Mask) -> Ints:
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
