"""Check one block of prediction rows, and turn it into arrays."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from assessment.formats.challenge.gaf import IS_NEGATED
from assessment.formats.predictions.scores import why_out_of_range
from assessment.formats.text import cells
from assessment.formats.text.blocks import Block, LineError
from assessment.formats.text.layout import FREE_TEXT
from assessment.formats.text.report import EXAMPLES, BlockNotes
from assessment.formats.text.rows import BlockRows, incomplete_rows, why_incomplete, with_values
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.terms.annotations import EVERY_TARGET
from assessment.scoring.terms.ontology import Ontology


@dataclass
class CheckedBlock:
    """The usable rows of a block, and what became of the others. Lines count within the block."""

    line_count: int
    targets: Names
    lines: Ints
    owners: Ints
    terms: Ints
    scores: Floats
    rows_read: int
    last_row_line: int
    first_target: str | None
    notes: BlockNotes
    markers: list[tuple[int, str]]


class RowChecker:
    """Every row must be well formed. Only rows for `targets` have their terms looked up."""

    def __init__(
        self,
        ontology: Ontology,
        targets: Names | None,
        implied_term: str | None,
        are_all_targets: bool,
    ) -> None:
        self.ontology = ontology
        self.targets = None if targets is None else and_every_target(targets.series)
        self.implied_term = implied_term
        self._not_listed = "unknown_target" if are_all_targets else "other_protein"

    def check_cells(self, rows: BlockRows, block: Block | None = None) -> CheckedBlock:
        """For rows that were not split as a table of text, and so may lack a cell."""
        table = rows.table.with_columns(cells.tidy_targets(rows.table["target"]))
        rows.table = table = with_values(table)
        needed = tuple(role for role in ("target", "term", "score") if role in table)
        for place in incomplete_rows(table, needed).arg_true()[:1]:
            row = table.row(place, named=True)
            text = " ".join(str(row[role]) for role in needed if row[role])
            text = block.line(row["line"]) if block else text
            raise LineError(row["line"], why_incomplete(row, needed, text))
        return self.check(rows)

    def check(self, rows: BlockRows) -> CheckedBlock:
        table, notes = rows.table, rows.notes
        rows_read, last_row_line = (
            len(table) + rows.count("no_id"),
            table["line"][-1] if len(table) else 0,
        )
        if "score" not in table:
            table = table.with_columns(score=pl.lit("1"), value=pl.lit(1.0))
        if self.implied_term:
            table = table.with_columns(term=pl.lit(self.implied_term))

        def note(reason: str, places: Ints) -> None:
            if len(places):
                first = (table.row(int(place), named=True) for place in places[:EXAMPLES])
                shown = [(row["line"], "{target} {term} {score}".format_map(row)) for row in first]
                notes[reason] = len(places), shown

        if "qualifier" in table:
            negations = table.select(pl.col("qualifier").unique()).filter(IS_NEGATED).to_series()
            if len(negations):
                is_negated = table["qualifier"].is_in(negations.implode()).fill_null(False)
                note("negated", is_negated.arg_true().to_numpy())
                table = table.filter(~is_negated)
        scores = table["value"].to_numpy()
        if len(scores) and not (scores.min() >= 0 and scores.max() <= 1):
            row = int(np.flatnonzero(~((scores >= 0) & (scores <= 1)))[0])
            raise LineError(table["line"][row], why_out_of_range(str(table["score"][row]), scores))

        targets = self.targets or Names(table["target"].unique())
        owners = targets.positions(table["target"])
        note(self._not_listed, np.flatnonzero(owners == ABSENT))
        wanted = np.flatnonzero(owners != ABSENT)
        typed = table["term"] if len(wanted) == len(table) else table["term"][wanted]
        found = cells.find_terms(typed, self.ontology)
        if len(found.unknown):
            is_text = typed.gather(found.unknown).eq(FREE_TEXT).to_numpy()
            note("text_row", wanted[found.unknown[is_text]])
            note("unknown_term", wanted[found.unknown[~is_text]])
        note("obsolete_term", wanted[found.obsolete])
        note("replaced_term", wanted[found.replaced])
        has_term, has_score = found.terms != ABSENT, scores[wanted] > 0
        note("zero_score", wanted[has_term & ~has_score])
        kept = wanted[has_term & has_score]
        return CheckedBlock(
            rows.line_count,
            targets,
            table["line"].to_numpy().view(np.int32)[kept],
            owners[kept],
            found.terms[has_term & has_score],
            scores[kept],
            rows_read,
            last_row_line,
            first_target=table["target"][0] if len(table) else None,
            notes=notes,
            markers=rows.markers,
        )


def and_every_target(targets: pl.Series) -> Names:
    return Names(pl.concat([targets.filter(targets != EVERY_TARGET), pl.Series([EVERY_TARGET])]))
