"""A network's scores as they lie in memory: an array, a tensor, or a sparse matrix of SciPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from assessment.formats.text import cells
from assessment.formats.text.report import EXAMPLES, Report, example
from assessment.scoring.arrays import Ints
from assessment.scoring.compiled import in_parallel, slices
from assessment.scoring.errors import InputError
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.ontology import Ontology


class Columns:
    """The term of each column, found once for any number of matrices."""

    def __init__(self, terms: Sequence[str], ontology: Ontology) -> None:
        self.ids, self.ontology = Names(terms).series, ontology
        self.terms = cells.find_terms(self.ids, ontology).terms
        if (self.terms == ABSENT).all():
            raise InputError("None of the matrix's terms is known. Check the IDs.")
        self._by_aspect = {
            aspect: np.flatnonzero((span.start <= self.terms) & (self.terms < span.stop))
            for aspect, span in ontology.aspects.items()
        }
        self.has_repeats = _has_repeats(self.terms)

    def of(self, aspect: str | None) -> Ints:
        return self._by_aspect[aspect] if aspect else np.flatnonzero(self.terms != ABSENT)


class ScoreMatrix:
    """Proteins × terms, checked. They become rows only a few proteins at a time."""

    def __init__(
        self, scores: Any, proteins: Sequence[str], columns: Columns, targets: Names
    ) -> None:
        self._values, self._columns, self._targets = _as_array(scores), columns, targets
        self._is_sparse = not isinstance(self._values, np.ndarray)
        self._names = Names(proteins).series
        self._check()
        self.owners = targets.positions(cells.tidy_targets(self._names))  # of each row, or ABSENT
        self._has_repeats = columns.has_repeats or _has_repeats(self.owners)

    def rows_of(self, positions: Ints, aspect: str | None = None) -> Annotations:
        """`positions` are among the targets, and rise. Of repeated scores the highest counts."""
        rows = np.flatnonzero(np.isin(self.owners, positions))
        rows, columns = rows[self.owners[rows].argsort()], self._columns.of(aspect)
        block = self._values[rows]
        if self._is_sparse:
            found = block[:, columns].tocoo()
            counts, places, scores = (
                np.bincount(found.row, minlength=len(rows)),
                found.col,
                found.data,
            )
            terms = self._columns.terms[columns][places]
        else:
            is_scored = (block := block.take(columns, axis=1)) > 0
            counts, scores = np.count_nonzero(is_scored, axis=1), block[is_scored]
            terms = np.broadcast_to(self._columns.terms[columns], block.shape)[is_scored]
        owners, scores = np.searchsorted(positions, self.owners[rows]), cells.as_decimals(scores)
        proteins = self._targets.take(positions)
        if self._has_repeats:
            return Annotations.from_rows(proteins, owners.repeat(counts), terms, scores)
        sizes = np.bincount(owners, counts, len(positions)).astype(np.int64)
        return Annotations(proteins, sizes.cumsum() - sizes, sizes.cumsum(), terms, scores)

    def kept(self) -> "ScoreMatrix":
        """With scores of its own, since a training loop may write over the ones that it gave."""
        if not self._is_sparse:
            given, own = self._values, np.empty_like(self._values)
            list(
                in_parallel(lambda rows: np.copyto(own[rows], given[rows]), slices(len(own), 1024))
            )
            self._values = own
        return self

    def count_in(self, report: Report) -> None:
        is_scored, is_target = self._values > 0, self.owners != ABSENT
        count = (lambda mask: mask.nnz) if self._is_sparse else np.count_nonzero
        report.rows_read += int(count(is_scored))
        if not is_target.all():
            is_scored = is_scored[is_target]
        if len(known := self._columns.of(None)) < is_scored.shape[1]:
            is_scored = is_scored[:, known]
        report.rows_kept += int(count(is_scored))
        note_absent(report, "unknown_target", self._names, self.owners)

    def _check(self) -> None:
        values, names, ids = self._values, self._names, self._columns.ids
        if values.shape != (len(names), len(ids)):
            raise InputError(
                f"The scores have the shape {values.shape}, not {len(names), len(ids)}. "
                "Give a row for each protein, and a column for each term."
            )
        stored = values.data if self._is_sparse else values.ravel()
        if stored.size and not (stored.min() >= 0 and stored.max() <= 1):
            first = int(np.argmin((stored >= 0) & (stored <= 1)))
            row, column = divmod(first, len(ids))
            if self._is_sparse:
                row, column = (int(places[first]) for places in values.tocoo().coords)
            raise InputError(
                f"The score {stored[first]} of {names[row]} and {ids[column]} does not lie "
                "between 0 and 1. If these are logits, apply a sigmoid."
            )


def note_absent(report: Report, reason: str, given: pl.Series, found: Ints) -> None:
    absent = np.flatnonzero(found == ABSENT).tolist()
    report.note(reason, len(absent), [example("", n + 1, given[n]) for n in absent[:EXAMPLES]])


def _has_repeats(numbers: Ints) -> bool:
    return bool(np.bincount(numbers[numbers != ABSENT]).max(initial=0) > 1)


def _as_array(scores: Any) -> Any:
    """A dense array, which may be the caller's own, or a CSR matrix."""
    if hasattr(scores, "tocsr"):
        matrix = scores.tocsr(copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix
    if hasattr(scores, "detach"):
        scores = scores.detach().to_dense()
        if str(scores.dtype) == "torch.bfloat16":  # which NumPy lacks
            short = scores.float().round(decimals=2)
            scores = short.where(short.to(scores.dtype) == scores, scores)
        scores = scores.numpy(force=True)
    return np.asarray(scores, order="C")
