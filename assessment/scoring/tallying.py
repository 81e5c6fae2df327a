"""The steps from some proteins' predictions in one aspect to their tally."""

import numpy as np

from assessment.scoring.arrays import Ints
from assessment.scoring.benchmark import Benchmark
from assessment.scoring.metrics.matches import Matches
from assessment.scoring.metrics.tally import Tally
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.cap import within_cap
from assessment.scoring.terms.propagation import propagate_piece


def capped(benchmark: Benchmark, predictions: Annotations) -> Annotations:
    if not (cap := benchmark.protocol.term_cap):
        return predictions
    keep = within_cap(predictions, benchmark.ontology, cap)
    return predictions if keep.all() else predictions.where(keep)


def matched(
    benchmark: Benchmark, aspect: str, members: Ints | slice, predictions: Annotations
) -> Matches:
    """`members` are a few of the aspect's proteins, and `predictions` lists the same."""
    truth, rule = benchmark.aspects[aspect], benchmark.protocol.propagation
    predicted = propagate_piece(predictions, benchmark.ontology, rule, aspect)
    own_truth, known = truth.truth.take(members), truth.known.take(members)
    return Matches.of(predicted, own_truth, known, benchmark.counts)


def tallied(benchmark: Benchmark, aspect: str, members: Ints | slice, matches: Matches) -> Tally:
    truth = benchmark.aspects[aspect].truth.take(members)
    weights = np.zeros(len(benchmark.ontology)) if benchmark.weights is None else benchmark.weights
    return Tally.of(matches, truth, weights, benchmark.protocol.threshold_count)
