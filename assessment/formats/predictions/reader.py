"""Read a prediction file: the one reader behind uploads, `cafa score` and `cafa validate`."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from assessment.formats.challenge.gaf import QUALIFIER
from assessment.formats.predictions import frames
from assessment.formats.predictions.checking import CheckedBlock, RowChecker
from assessment.formats.predictions.file import CAFA_LINE, PredictionFile
from assessment.formats.predictions.intake import Intake
from assessment.formats.predictions.layouts import LINE_LAYOUTS, MATRIX_LAYOUTS, TABLE_LAYOUTS
from assessment.formats.predictions.line_layouts import LineLayout
from assessment.formats.predictions.matrices import MatrixLayout
from assessment.formats.predictions.other_proteins import check_wanted_rows
from assessment.formats.predictions.plain_text import Form, PlainForms, PlainText
from assessment.formats.predictions.reading import Reading, check_coverage, predictions_in_parts
from assessment.formats.predictions.scores import SCORE, refuse_split_decimals
from assessment.formats.predictions.upload import Upload
from assessment.formats.text import limits
from assessment.formats.text.blocks import Block, blocks_of
from assessment.formats.text.cells import TARGET, tidy_targets
from assessment.formats.text.column_choice import ColumnChoice, parse_columns
from assessment.formats.text.generic import find_layout
from assessment.formats.text.layout import (
    NO_SCORES,
    SEPARATORS,
    Column,
    Layout,
    first_lines,
    is_number,
    title_lines,
)
from assessment.formats.text.named import Rewrites, match_layout
from assessment.formats.text.report import Report
from assessment.formats.text.rows import BlockRows, split_rows
from assessment.formats.text.sources import Source, explained_parquet, is_parquet, sources
from assessment.formats.text.terms import term_column, term_ids
from assessment.scoring.compiled import in_parallel
from assessment.scoring.errors import InputError
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.ontology import Ontology

Kept = TypeVar("Kept")
Keeper = Callable[[Iterator[Annotations]], Kept]

_PAPERS = re.compile(r"(?i)/(readme|licen[cs]e)[^/]*$|\.(md|pdf|docx?)$")


class PredictionReader:
    """`implied_term` is a screen's one term: rows then hold a target and a score alone.

    Where `targets` are only a benchmark's proteins, a row for another protein is no mistake, and
    `are_all_targets` is false. With no `targets`, any name passes.
    """

    def __init__(
        self,
        ontology: Ontology,
        targets: Names | None,
        term_cap: int | None = None,
        implied_term: str | None = None,
        are_all_targets: bool = True,
    ) -> None:
        self._checker = RowChecker(ontology, targets, implied_term, are_all_targets)
        self._term_cap, self._are_all_targets = term_cap, are_all_targets
        self._ids = None if implied_term else term_ids(ontology)
        target = replace(TARGET, merit=self._count_targets)
        self._columns: list[Column] = [target, term_column(ontology), SCORE]
        if implied_term:
            self._columns = [target, replace(SCORE, recognises=is_number, resembles=None)]
        self._layout_under = lru_cache(maxsize=32)(self._find_layout_under)

    def read(self, path: Path, name: str | None = None, columns: str = "") -> list[Reading]:
        """One reading per model. An archive's files are parts of a model, as in CAFA.

        `columns` says which is which, as in `target=query,score=5`, for every file of an archive.
        """
        return [Reading(*model) for model in self.read_into(self._joined, path, name, columns)]

    def check(self, path: Path, columns: str = "") -> list[Report]:
        """The reports alone, in memory that does not grow with the rows."""
        models = self.read_into(lambda parts: deque(parts, maxlen=0), path, columns=columns)
        return [report for _, report in models]

    def read_into(
        self, keep: Keeper[Kept], path: Path, name: str | None = None, columns: str = ""
    ) -> list[tuple[Kept, Report]]:
        """Once nothing is refused, `keep` gets each model's predictions, and must take them all."""
        with self._intake(name or path.name, columns) as intake:
            upload, papers = intake.upload, Report()
            for source in sources(path, intake.budget):
                if source.name != upload.name and _PAPERS.search(source.name):
                    paper = (1, source.name.rpartition("/")[2])
                    papers.note_lines("other_file", source.name, [paper])
                else:
                    self._read_file(source, intake)
            intake.flush()
            for model in upload.models():
                model.report.note_all(papers)
            return self._finish(upload, keep)

    def read_frame(self, frame: pl.DataFrame, name: str, columns: str = "") -> Reading:
        with self._intake(name, columns) as intake:
            self._read_frame(frame.lazy(), name, intake)
            return Reading(*self._finish(intake.upload, self._joined)[0])

    @contextmanager
    def _intake(self, name: str, columns: str) -> Iterator[Intake]:
        choice = self._choice(columns)
        with closing(Upload(name, self._checker.ontology, self._checker.targets)) as upload:
            yield Intake(upload, choice, self._check_table)

    def _finish(self, upload: Upload, keep: Keeper[Kept]) -> list[tuple[Kept, Report]]:
        models = upload.models()
        for model in models:
            check_coverage(upload, model)
        return [(keep(predictions_in_parts(upload, m, self._term_cap)), m.report) for m in models]

    def _joined(self, parts: Iterator[Annotations]) -> Annotations:
        """In the order of the targets or, with no list of them, of their names."""
        whole = Annotations.from_parts(parts)
        if self._checker.targets:
            return whole
        return whole.take(whole.proteins.series.arg_sort().to_numpy().astype(np.int64))

    def _choice(self, columns: str) -> ColumnChoice:
        choice = parse_columns(columns)
        if self._checker.implied_term and ("term" in choice or choice.get("score", 0) is None):
            raise InputError("A screen's rows have a target and a score. Name only those columns.")
        return choice

    def _count_targets(self, typed: Sequence[str]) -> int:
        names, targets = tidy_targets(pl.Series(typed, dtype=pl.String)), self._checker.targets
        return int((targets.positions(names) != ABSENT).sum()) if targets else 0

    def _read_file(self, source: Source, intake: Intake) -> None:
        name, choice = source.name, intake.choice
        if is_parquet(source):
            with source.unpacked(limits.PARQUET_BYTES, "Parquet") as whole, explained_parquet(name):
                return self._read_frame(pl.scan_parquet(whole, glob=False), name, intake)
        for matrix in MATRIX_LAYOUTS if self._ids else ():
            if re.match(matrix.signature, source.peek()):
                _refuse_choice(name, matrix.name, choice)
                return self._read_matrices(source, matrix, intake)
        blocks = source.blocks()
        first = next(blocks, b"")
        is_small_part = source.is_at_end and name != intake.upload.name
        if is_small_part and not choice and (plain := self._as_plain(name, first)):
            intake.budget.spend_text(first)
            return intake.add_small(*plain)
        lines = first_lines(first)
        if empty := PredictionFile.without_rows(name, lines, first):
            return intake.add_small(empty, None)
        texts = map(intake.budget.spend_text, chain([first], blocks))
        for named in LINE_LAYOUTS if self._ids else ():
            if layout := named.match(lines):
                _refuse_choice(name, named.name, choice)
                file = PredictionFile(name, named.name)
                file.add_titles(title_lines(lines, layout))
                return self._read_lines(file, blocks_of(texts, layout), named, intake)
        return self._read_table(name, lines, texts, intake)

    def _find_layout(
        self, name: str, lines: list[str], choice: ColumnChoice, separators: Sequence[str]
    ) -> tuple[Layout, Rewrites]:
        # A table with no scores may well be one of annotations, some of them negated.
        columns = [*self._columns, *[QUALIFIER] * (choice.get("score", 0) is None)]
        named = match_layout(TABLE_LAYOUTS if self._ids else (), name, lines, columns, choice)
        return named or (find_layout(name, lines, columns, choice, separators), {})

    def _as_plain(self, name: str, text: bytes) -> tuple[PredictionFile, PlainText] | None:
        if not (plain := self._plain_forms and self._plain_forms.match(text)):
            return None
        if re.match(CAFA_LINE, plain.first_row) or any(
            n.match(plain.heading) for n in LINE_LAYOUTS
        ):
            return None
        heading = tuple(self._without_cafa_lines(plain.heading))
        if not (layout := self._layout_under(heading, plain.form)):
            return None
        file = PredictionFile(name, _describe(layout, layout.describe()))
        file.add_titles(title_lines(plain.heading, layout))
        return file, plain

    @cached_property
    def _plain_forms(self) -> PlainForms | None:
        return PlainForms(self._ids) if self._ids and not self._ids.others else None

    def _find_layout_under(self, heading: tuple[str, ...], form: Form) -> Layout | None:
        """None if the heading gives plain rows another meaning, or none."""
        try:
            layout, _ = self._find_layout("", [*heading, form.example], {}, list(SEPARATORS))
        except InputError:
            return None  # the message has to quote the file's own rows
        found = (layout.name, layout.separator, layout.positions, layout.first_row)
        is_same = found == ("", form.layout.separator, form.layout.positions, len(heading))
        return layout if is_same else None

    def _read_table(
        self, name: str, lines: list[str], texts: Iterator[bytes], intake: Intake
    ) -> None:
        own = self._without_cafa_lines(lines)
        layout, rewrites = self._find_layout(name, own, intake.choice, list(SEPARATORS))
        file = PredictionFile(name, _describe(layout, layout.describe()))
        file.add_titles(title_lines(lines, layout))
        check = partial(self._check_table, rewrites=rewrites)
        blocks = blocks_of(texts, layout)
        if (targets := self._checker.targets) and not self._are_all_targets:
            checked = check_wanted_rows(check, blocks, targets.encoded)
        else:
            checked = in_parallel(check, blocks)
        intake.add_blocks(file, checked, "line")

    def _check_table(self, block: Block, rewrites: Rewrites | None = None) -> CheckedBlock:
        rows = split_rows(block, self._ids, rewrites, CAFA_LINE)
        refuse_split_decimals(block, rows.table)
        return self._checker.check(rows)

    def _without_cafa_lines(self, lines: list[str]) -> list[str]:
        """“MODEL 1” would pass for a screen's row, and the keywords for a header."""
        return ["" if self._is_cafa_line(line) else line for line in lines]

    def _is_cafa_line(self, line: str) -> bool:
        return bool(re.match(CAFA_LINE, line)) and not (
            self._ids and re.search(self._ids.pattern, line)
        )

    def _read_lines(
        self, file: PredictionFile, blocks: Iterator[Block], named: LineLayout, intake: Intake
    ) -> None:
        def check(piece: tuple[Block, str | None]) -> CheckedBlock:
            return self._checker.check_cells(named.split(*piece), piece[0])

        intake.add_blocks(file, in_parallel(check, named.with_headings(blocks)), "line")

    def _read_matrices(self, source: Source, named: MatrixLayout, intake: Intake) -> None:
        content = source.whole(limits.MATRIX_BYTES, named.name)
        intake.budget.spend(size=len(content))
        try:
            matrices = named.parse(content.decode("utf-8-sig", errors="replace"))
        except ValueError as error:
            raise InputError(
                f"{source.name} cannot be read as {named.name}: {error}. "
                "Give the file as the program wrote it, or a table of target, term and score."
            ) from None
        tables = (BlockRows(table, 0) for matrix in matrices for table in matrix.tables())
        file = PredictionFile(source.name, named.name)
        intake.add_blocks(file, in_parallel(self._checker.check_cells, tables), "protein")

    def _read_frame(self, frame: pl.LazyFrame, name: str, intake: Intake) -> None:
        intake.budget.check_declared(rows=frame.select(pl.len()).collect().item())
        layout, rewrites = self._find_layout(name, frames.first_lines(frame), intake.choice, ["\t"])
        file = PredictionFile(
            name, _describe(layout, f"{layout.describe_columns()}, as typed columns")
        )

        def check(batch: pl.DataFrame) -> CheckedBlock:
            return self._checker.check_cells(frames.split_rows(batch, self._ids, rewrites))

        batches = frames.batches(frame, name, layout, self._ids, intake.budget)
        intake.add_blocks(file, in_parallel(check, batches), "row")


def _describe(layout: Layout, columns: str) -> str:
    if "score" not in layout.positions:
        return f"{layout.name or columns}: {NO_SCORES}"
    return f"{layout.name}: {columns}" if layout.name else columns


def _refuse_choice(name: str, layout: str, choice: ColumnChoice) -> None:
    if choice:
        raise InputError(f"{name} is in the layout “{layout}”. Give no columns: it has none.")
