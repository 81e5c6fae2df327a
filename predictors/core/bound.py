"""Limit the rows that a baseline writes for a target."""

from dataclasses import replace

import numpy as np

from assessment.scoring.arrays import Floats, Ints, Mask
from assessment.scoring.compiled import kernel
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.cap import within_cap
from assessment.scoring.terms.ontology import Ontology
from assessment.scoring.terms.propagation import propagate

MOST_ROWS = 1500  # for a target, in all aspects together, which is CAFA's own limit
ALWAYS_KEPT = 0.1  # from this score up, a cut could move a board's best threshold
PROTOCOL_CAP = 500  # the terms in each aspect that `cafa5` and `cafa6` read


def bounded(predictions: Annotations, ontology: Ontology) -> Annotations:
    """A target with more than MOST_ROWS loses the rows that matter least to a scorer.

    First go those that propagation restores, and then the lowest, up to ALWAYS_KEPT. The rows that
    a protocol's cap would choose go last. No term goes before its descendants unless they
    restore its score.
    """
    is_over = predictions.sizes > MOST_ROWS
    over = predictions.take(np.flatnonzero(is_over))
    is_read = within_cap(over, ontology, PROTOCOL_CAP)
    # A parent is worth as much as its best descendant: `fill` would raise its score if it went.
    worth = _propagated(replace(over, scores=over.scores + is_read), ontology)
    is_needed = is_read | ~_is_restored(over, ontology)
    is_high = _propagated(over, ontology) >= ALWAYS_KEPT
    keep = np.ones(len(predictions.terms), np.bool_)
    for start, end in zip(over.starts, over.ends, strict=True):
        rows = start + np.flatnonzero(is_needed[start:end])
        # In a tie a parent, which has the higher number, stays.
        rising = np.lexsort((over.terms[rows], worth[rows]))
        keep[start:end] = False
        keep[rows[rising[-MOST_ROWS:]]] = True
        keep[rows[is_high[rows]]] = True
    return predictions.where(keep)


def _propagated(predictions: Annotations, ontology: Ontology) -> Floats:
    """For each of `terms`, the highest score among it and its descendants."""
    highest = propagate(predictions, ontology)
    return np.append(highest.scores, 0)[predictions.rows_in(highest)]  # ABSENT picks the 0


def _is_restored(predictions: Annotations, ontology: Ontology) -> Mask:
    """A mask over `terms`: is its score the highest of its children's? Then both rules give it."""
    filled = propagate(predictions, ontology, "fill")
    from_children = np.zeros(len(filled.terms) + 1)
    _highest_of_children(
        (filled.starts, filled.ends, filled.terms, filled.scores),
        (ontology.parent_offsets, ontology.parents),
        np.zeros(len(ontology)),
        from_children,
    )
    is_restored: Mask = from_children[predictions.rows_in(filled)] == predictions.scores
    return is_restored


@kernel
def _highest_of_children(
    filled: tuple[Ints, Ints, Ints, Floats], graph: tuple[Ints, Ints], by_term: Floats, out: Floats
) -> None:
    """Propagated rows hold every ancestor, with children first, so one pass will do."""
    starts, ends, terms, scores = filled
    parent_offsets, parents = graph
    for protein in range(len(starts)):
        for row in range(starts[protein], ends[protein]):
            term = terms[row]
            out[row], by_term[term] = by_term[term], 0
            for parent in parents[parent_offsets[term] : parent_offsets[term + 1]]:
                by_term[parent] = max(by_term[parent], scores[row])
