"""Where a method does well and badly: TALE's analyses, and its extreme terms and proteins."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from assessment.scoring.arrays import Floats, Ints, Mask
from assessment.scoring.benchmark import Benchmark, Board
from assessment.scoring.measurement import Measurement
from assessment.scoring.names import Names
from assessment.scoring.protocol import DOMAINS

BINS = 10
REMOTE_IDENTITY = 0.4  # in the analysis of unseen species
HARD_IDENTITY, HARD_FREQUENCY = 0.3, 0.2
EXTREMES = 10


@dataclass(frozen=True, eq=False)
class Background:
    """How much a benchmark resembles the training data. What cannot be known is None."""

    term_counts: Floats | None = None  # training proteins with each term
    identities: dict[str, Floats] | None = None  # by aspect, each protein's highest; 0 for no hit
    is_unseen: Mask | None = None  # whether a protein's species has no training protein
    has_partner: Mask | None = None  # in the network


class BinScore(TypedDict):
    analysis: str  # frequency, frequency_share, identity, unseen or hard
    bin: str
    proteins: int
    fmax: float | None


class Extreme(TypedDict):
    kind: str  # term or protein
    end: str  # best or worst
    id: str
    name: str
    size: int  # a term's proteins, or a protein's terms
    value: float


def fmax_by_bin(measurement: Measurement, board: Board, background: Background) -> list[BinScore]:
    """In full mode, with the best threshold chosen in each bin. An empty bin has no value."""
    rows = []
    for analysis, label, chosen in _bins(measurement.benchmark, board, background):
        fmax = measurement.fmax_on(board.aspect, chosen) if len(chosen) else None
        rows.append(BinScore(analysis=analysis, bin=label, proteins=len(chosen), fmax=fmax))
    return rows


def extremes(measurement: Measurement, board: Board) -> list[Extreme]:
    """Terms by their AUROC, and proteins by their F1 at the threshold of the method's Fmax."""
    benchmark, ontology = measurement.benchmark, measurement.benchmark.ontology
    terms, positives, aurocs = measurement.term_aurocs(board, "full")
    tau = measurement.result(board, "full", ["fmax"]).scores["fmax"].tau or 1
    members, matches = benchmark.members(board), measurement.pairs(board.aspect).matches
    truth = benchmark.aspects[board.aspect].truth.take(members)
    passes = matches.predicted.scores >= tau
    predicted, correct = (
        matches.predicted.where(m).sizes[members] for m in (passes, passes & matches.is_correct)
    )
    f1 = 2 * correct / (predicted + truth.sizes)
    names = [ontology.term_names[term] for term in terms]
    return [
        *_best_and_worst("term", ontology.terms.take(terms), names, positives, aurocs),
        *_best_and_worst("protein", truth.proteins, [""] * len(truth), truth.sizes, f1),
    ]


def _best_and_worst(
    kind: str, ids: Names, names: list[str], sizes: Ints, values: Floats
) -> Iterator[Extreme]:
    """In a tie the larger goes first, since it says more. Nothing is both best and worst."""
    best = np.lexsort((-sizes, -values))[: min(EXTREMES, (len(values) + 1) // 2)].tolist()
    worst = [i for i in np.lexsort((-sizes, values))[: 2 * EXTREMES].tolist() if i not in best]
    for end, chosen in (("best", best), ("worst", worst[:EXTREMES])):
        for i in chosen:
            size, value = int(sizes[i]), float(values[i])
            yield Extreme(kind=kind, end=end, id=ids[i], name=names[i], size=size, value=value)


def _bins(
    benchmark: Benchmark, board: Board, background: Background
) -> Iterator[tuple[str, str, Ints]]:
    members, aspect = benchmark.members(board), benchmark.aspects[board.aspect]
    hard = {"All": np.ones(len(members), np.bool_)}
    identity = (background.identities or {}).get(board.aspect)
    if identity is not None:
        identity = identity[aspect.positions]
        hard[f"Identity ≤ {HARD_IDENTITY:.0%}"] = identity[members] <= HARD_IDENTITY
        yield from _tenths("identity", members, identity[members])
    if background.is_unseen is not None:
        is_unseen = background.is_unseen[aspect.positions]
        hard["Unseen species"] = is_unseen[members]
        for domain, label in DOMAINS.items():
            within = benchmark.members(replace(board, species=domain))
            if identity is not None:
                yield "unseen", label, within[(is_unseen & (identity <= REMOTE_IDENTITY))[within]]
    if background.term_counts is not None:
        truth = aspect.truth.take(members)
        counts = background.term_counts[truth.terms[truth.rows]]
        means = np.bincount(truth.owners, counts, len(truth)) / truth.sizes
        for part in filter(len, np.array_split(np.argsort(means, kind="stable"), BINS)):
            label = f"{means[part[0]]:,.0f}–{means[part[-1]]:,.0f}"
            yield "frequency", label, np.sort(members[part])
        shares = means / (means.max() or 1)
        hard[f"Label frequency ≤ {HARD_FREQUENCY:.0%}"] = shares <= HARD_FREQUENCY
        yield from _tenths("frequency_share", members, shares)
    if background.has_partner is not None:
        hard["No network partner"] = ~background.has_partner[aspect.positions[members]]
    if len(hard) > 1:
        yield from (("hard", label, members[is_in]) for label, is_in in hard.items())


def _tenths(analysis: str, members: Ints, shares: Floats) -> Iterator[tuple[str, str, Ints]]:
    """A bin includes its upper edge, and the first includes 0."""
    places = np.searchsorted(np.arange(1, BINS) / BINS, shares)
    for place in range(BINS):
        label = f"{100 * place // BINS}–{100 * (place + 1) // BINS}%"
        yield analysis, label, members[places == place]
