"""Lay propagated predictions beside the truth."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from assessment.scoring.arrays import Bytes, Floats, Ints, Mask, joined
from assessment.scoring.compiled import index, kernel
from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import Annotations

_LEFT_OUT, _WRONG, _CORRECT = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Matches:
    """Predictions without the terms that are known or do not count, and which of them are true."""

    predicted: Annotations
    is_correct: Mask

    @classmethod
    def of(
        cls, propagated: Annotations, truth: Annotations, known: Annotations, counts: Mask
    ) -> "Matches":
        """All three list the same proteins. `truth` and `known` hold only terms that count."""
        room = propagated.sizes.sum()
        offsets = np.zeros(len(propagated) + 1, np.int64)
        terms, scores, is_correct = np.empty(room, np.int32), np.empty(room), np.empty(room, bool)
        _match(
            (propagated.starts, propagated.ends, propagated.terms, propagated.scores),
            (truth.starts, truth.ends, truth.terms),
            (known.starts, known.ends, known.terms),
            counts.astype(np.uint8),
            (offsets, terms, scores, is_correct),
        )
        used = slice(offsets[-1])
        return cls(
            Annotations(propagated.proteins, offsets[:-1], offsets[1:], terms[used], scores[used]),
            is_correct[used],
        )

    @classmethod
    def join(cls, proteins: Names, parts: Iterable["Matches"]) -> "Matches":
        """Join what `of` gave for consecutive pieces of `proteins`."""
        sizes, terms, scores, is_correct = joined(
            (part.predicted.sizes, part.predicted.terms, part.predicted.scores, part.is_correct)
            for part in parts
        )
        ends = sizes.cumsum()
        return cls(Annotations(proteins, ends - sizes, ends, terms, scores), is_correct)

    def take(self, positions: Ints | slice) -> "Matches":
        return Matches(self.predicted.take(positions), self.is_correct)


@kernel
def _match(
    propagated: tuple[Ints, Ints, Ints, Floats],
    truth: tuple[Ints, Ints, Ints],
    known: tuple[Ints, Ints, Ints],
    verdicts: Bytes,
    out: tuple[Ints, Ints, Floats, Mask],
) -> None:
    """Every row is written and only a wanted one is kept, which spares a branch."""
    starts, ends, terms, scores = propagated
    offsets, out_terms, out_scores, is_correct = out
    kept = 0
    for protein in range(len(starts)):
        _set(verdicts, truth, protein, _CORRECT)
        _set(verdicts, known, protein, _LEFT_OUT)
        for row in range(index(starts[protein]), index(ends[protein])):
            verdict, to = verdicts[index(terms[row])], index(kept)
            out_terms[to], out_scores[to] = terms[row], scores[row]
            is_correct[to] = verdict == _CORRECT
            kept += verdict != _LEFT_OUT
        _set(verdicts, truth, protein, _WRONG)
        _set(verdicts, known, protein, _WRONG)
        offsets[protein + 1] = kept


@kernel
def _set(verdicts: Bytes, rows: tuple[Ints, Ints, Ints], protein: int, verdict: int) -> None:
    starts, ends, terms = rows
    for row in range(starts[protein], ends[protein]):
        verdicts[terms[row]] = verdict
