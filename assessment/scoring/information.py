"""Information accretion: how much a term adds once its parents are known."""

import numpy as np

from assessment.scoring.annotations import Annotations
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.compiled import in_parallel, kernel, slices
from assessment.scoring.ontology import Ontology
from assessment.scoring.propagation import propagate


def information_accretion(training: Annotations, ontology: Ontology) -> Floats:
    """log₂((proteins with all the term's parents + 1) / (proteins with the term + 1)), per term.

    A root weighs 0. `training` need not be propagated.
    """
    training = propagate(training, ontology)
    with_term = np.bincount(training.terms, minlength=len(ontology))
    proteins_by_term = training.owners[np.argsort(training.terms, kind="stable")]
    by_term = (np.append(0, np.cumsum(with_term)), proteins_by_term)
    by_protein = (training.starts, training.ends, training.terms)
    graph = (ontology.parent_offsets, ontology.parents)
    with_parents = with_term.copy()

    def count(piece: slice) -> None:
        _count_with_parents(piece.start, piece.stop, graph, by_term, by_protein, with_parents)

    list(in_parallel(count, slices(len(ontology), 2048)))
    weights: Floats = np.log2((with_parents + 1) / (with_term + 1))
    return weights


@kernel
def _count_with_parents(
    first_term: int,
    end_term: int,
    graph: tuple[Ints, Ints],
    by_term: tuple[Ints, Ints],
    by_protein: tuple[Ints, Ints, Ints],
    counts: Ints,
) -> None:
    """Only the proteins of a term's rarest parent can have all its parents."""
    parent_offsets, all_parents = graph
    offsets, proteins = by_term
    starts, ends, terms = by_protein
    for term in range(first_term, end_term):
        parents = all_parents[parent_offsets[term] : parent_offsets[term + 1]]
        if len(parents) == 0:
            continue
        rarest = parents[0]
        for parent in parents:
            if offsets[parent + 1] - offsets[parent] < offsets[rarest + 1] - offsets[rarest]:
                rarest = parent
        counts[term] = offsets[rarest + 1] - offsets[rarest]
        if len(parents) == 1:
            continue
        for protein in proteins[offsets[rarest] : offsets[rarest + 1]]:
            matched = 0  # both lists are sorted
            for row in range(starts[protein], ends[protein]):
                matched += terms[row] == parents[matched]
                if matched == len(parents) or terms[row] > parents[matched]:
                    break
            counts[term] -= matched < len(parents)
