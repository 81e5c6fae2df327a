"""Carry scores from terms to their ancestors."""

from typing import Literal

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from assessment.scoring.annotations import Annotations
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.compiled import in_parallel, kernel, slices
from assessment.scoring.ontology import Ontology

Rule = Literal["max", "fill"]

PROTEINS_PER_PIECE = 256


def propagate(
    annotations: Annotations, ontology: Ontology, rule: Rule = "max", aspect: str | None = None
) -> Annotations:
    """Give every ancestor a score, in one aspect or in all. Each protein's terms come out sorted.

    `max`: a term gets the highest score among itself and its descendants.
    `fill`: a term keeps its own score; one without gets the highest of its children's.
    """
    pieces = in_parallel(
        lambda piece: propagate_piece(annotations.take(piece), ontology, rule, aspect),
        slices(len(annotations), PROTEINS_PER_PIECE),
    )
    return Annotations.join(annotations.proteins, list(pieces))


def propagate_piece(
    annotations: Annotations, ontology: Ontology, rule: Rule, aspect: str | None
) -> Annotations:
    """`propagate` for a few proteins, on the calling thread."""
    span = ontology.aspects[aspect] if aspect else range(len(ontology))
    # Room for the worst case costs nothing: pages that are never written are never allocated.
    room = len(annotations) * len(span)
    terms, scores = np.empty(room, np.int32), np.empty(room)
    offsets = np.zeros(len(annotations) + 1, np.int64)
    _propagate(
        (annotations.starts, annotations.ends, annotations.terms, annotations.scores),
        (ontology.parent_offsets, ontology.parents, span.start, span.stop),
        rule == "fill",
        (np.zeros(span.stop), np.zeros(span.stop), np.zeros(span.stop // 64 + 1, np.int64)),
        (offsets, terms, scores),
    )
    used = slice(offsets[-1])
    return Annotations(
        annotations.proteins, offsets[:-1], offsets[1:], terms[used].copy(), scores[used].copy()
    )


@kernel
def _propagate(
    given: tuple[Ints, Ints, Ints, Floats],
    graph: tuple[Ints, Ints, int, int],
    fill: bool,
    scratch: tuple[Floats, Floats, Ints],
    out: tuple[Ints, Ints, Floats],
) -> None:
    """Visit the reached terms in rising order, so that children are final before their parents.

    `waiting` has one bit per term, which lets the walk skip 64 unreached terms at a time.
    """
    starts, ends, terms, scores = given
    parent_offsets, parents, first_term, end_term = graph
    own, from_children, waiting = scratch
    offsets, out_terms, out_scores = out
    written = 0
    for protein in range(len(starts)):
        for row in range(starts[protein], ends[protein]):
            term = terms[row]
            if first_term <= term < end_term:
                own[term] = scores[row]
                waiting[term >> 6] |= 1 << (term & 63)
        for word in range(first_term >> 6, len(waiting)):
            while waiting[word]:
                term = (word << 6) + trailing_zeros(waiting[word])  # type: ignore[call-arg]
                waiting[word] &= waiting[word] - 1
                keeps_own = fill and own[term] > 0
                score = own[term] if keeps_own else max(own[term], from_children[term])
                own[term] = from_children[term] = 0
                out_terms[written], out_scores[written] = term, score
                written += 1
                for edge in range(parent_offsets[term], parent_offsets[term + 1]):
                    parent = parents[edge]
                    from_children[parent] = max(from_children[parent], score)
                    waiting[parent >> 6] |= 1 << (parent & 63)
        offsets[protein + 1] = written
