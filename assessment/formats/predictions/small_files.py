"""Check the plain rows of many small files as one block.

A block costs milliseconds however few its rows, and a zip may have a file for each species.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assessment.formats.predictions.checking import CheckedBlock
from assessment.formats.predictions.file import PredictionFile
from assessment.formats.predictions.plain_text import PlainText
from assessment.formats.predictions.upload import Upload
from assessment.formats.text import sources
from assessment.formats.text.blocks import Block
from assessment.formats.text.layout import Layout
from assessment.formats.text.report import example


@dataclass(frozen=True)
class _Waiting:
    file: PredictionFile
    rows: bytes
    row_count: int
    lines_above: int


class SmallFiles:
    """Files that are read but for their plain rows. They join the upload in their order."""

    def __init__(self, upload: Upload, check: Callable[[Block], CheckedBlock]) -> None:
        self._upload, self._check = upload, check
        self._layout = Layout("\t", {})
        self._waiting: dict[tuple[str, str], list[_Waiting]] = {}
        self._size = 0

    def add(self, file: PredictionFile, plain: PlainText | None) -> None:
        if self._size > sources.BLOCK_BYTES or (plain and plain.form.layout is not self._layout):
            self.flush()
        waiting = _Waiting(file, b"", 0, 0)
        if plain:
            self._layout = plain.form.layout
            waiting = _Waiting(file, plain.rows, plain.row_count, len(plain.heading))
        self._waiting.setdefault(file.method, []).append(waiting)
        self._size += len(waiting.rows)

    def flush(self) -> None:
        """A block holds one model, since its notes cannot be counted file by file."""
        for files in self._waiting.values():
            self._add_block(files)
        self._waiting, self._size = {}, 0

    def _add_block(self, files: list[_Waiting]) -> None:
        upload = self._upload
        if not (text := b"".join(one.rows for one in files)):
            for one in files:
                upload.end_file(one.file)
            return
        block = upload.numbered(self._check(Block(text, self._layout)))
        counts = np.array([one.row_count for one in files])
        ends = counts.cumsum()
        shifts = np.array([one.lines_above for one in files]) - (ends - counts)
        for reason, (count, first) in block.notes.items():
            for place, (line, shown) in enumerate(first):
                number = np.searchsorted(ends, line)
                file, share = files[number].file, 1 if place else count - len(first) + 1
                file.report.note(reason, share, [example(file.name, line + shifts[number], shown)])
        files[0].file.first_target = block.first_target or ""
        cuts = [0, *np.searchsorted(block.lines, ends, side="right").tolist()]
        lines = block.lines + np.repeat(shifts, np.diff(cuts)).astype(np.int32)
        for one, start, end in zip(files, cuts, cuts[1:], strict=False):
            own = slice(start, end)
            upload.add_rows(lines[own], block.owners[own], block.terms[own], block.scores[own])
            upload.end_file(one.file)
