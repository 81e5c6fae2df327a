"""How large, deep and informative sets of annotated proteins are, as plain JSON values."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.benchmark import Benchmark, Board
from assessment.scoring.protocol import ALL, KNOWLEDGE
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.aspects import in_customary_order
from assessment.scoring.terms.depth import leaves, steps_below
from assessment.scoring.terms.ontology import Ontology
from assessment.scoring.terms.propagation import propagate

TRAINING = "training"
_INFORMATION_BINS = 20

Sets = dict[tuple[str, str], Annotations]  # by aspect and group; propagated


class Histogram(TypedDict):
    counts: list[int]
    bin_width: float


class SetSummary(TypedDict):
    aspect: str
    group: str
    proteins: int
    terms: int  # distinct, and without the roots
    leaf_depths: list[int]  # the number of leaf terms at each depth
    median_depth: float | None
    information: Histogram | None  # of bits per protein
    median_information: float | None


def benchmark_sets(benchmark: Benchmark) -> Sets:
    return {
        (name, group): aspect.truth.take(benchmark.members(Board(name, group)))
        for name, aspect in benchmark.aspects.items()
        for group in ([ALL] if benchmark.knowledge is None else KNOWLEDGE)
    }


def training_sets(training: Annotations, ontology: Ontology) -> Sets:
    sets = {}
    for aspect in in_customary_order(ontology.aspects):
        known = propagate(training, ontology, aspect=aspect)
        sets[aspect, TRAINING] = known.take(np.flatnonzero(known.sizes))
    return sets


def profile(benchmark: Benchmark, training: Annotations | None) -> list[SetSummary]:
    """Its groups that have proteins, each aspect's beside the proteins annotated at t0."""
    ontology, sets = benchmark.ontology, benchmark_sets(benchmark)
    sets |= training_sets(training, ontology) if training else {}
    ordered = {key: sets[key] for aspect in benchmark.aspects for key in sets if key[0] == aspect}
    return [one for one in summaries(ordered, ontology, benchmark.weights) if one["proteins"]]


def summaries(sets: Sets, ontology: Ontology, weights: Floats | None) -> Iterator[SetSummary]:
    depth_of = steps_below(ontology, ontology.is_root)
    bits = {
        key: np.bincount(one.owners, weights[one.terms[one.rows]], len(one)).astype(float)
        for key, one in sets.items()
        if weights is not None
    }
    for (aspect, group), chosen in sets.items():
        deepest = leaves(chosen, ontology)
        depths, own_bits = depth_of[deepest.terms[deepest.rows]], bits.get((aspect, group))
        used = np.bincount(chosen.terms[chosen.rows], minlength=len(ontology)) > 0
        beside = [values for (other, _), values in bits.items() if other == aspect]
        yield SetSummary(
            aspect=aspect,
            group=group,
            proteins=len(chosen),
            terms=int(np.count_nonzero(used & ~ontology.is_root)),
            leaf_depths=np.bincount(depths).tolist(),
            median_depth=_median(depths),
            information=None if own_bits is None else _histogram(own_bits, beside),
            median_information=None if own_bits is None else _median(own_bits),
        )


def _histogram(bits: Floats, whole_aspect: list[Floats]) -> Histogram:
    """The last bin includes the few proteins that would otherwise squeeze all the others."""
    top = max(np.percentile(np.concatenate([[0], *whole_aspect]), 99), 1)
    counts, edges = np.histogram(bits.clip(max=top), _INFORMATION_BINS, (0, top))
    return Histogram(counts=counts.tolist(), bin_width=float(edges[1]))


def _median(values: Floats | Ints) -> float | None:
    return float(np.median(values)) if len(values) else None
