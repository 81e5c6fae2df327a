"""One protein's truth and predictions, laid out on the ontology."""

from statistics import fmean
from typing import TypedDict

import numpy as np

from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.ontology import Ontology

WRONG_TERMS_SHOWN = 30
# By whether a term is true, and whether it passes the threshold.
_OUTCOMES = {
    (True, True): "found",
    (True, False): "missed",
    (False, True): "wrong",
    (False, False): "below",
}


class Outcome(TypedDict):
    term: str
    name: str
    outcome: str  # found, missed, wrong, or below for a wrong term under the threshold
    score: float | None


class Node(Outcome):
    column: int
    row: float
    parents: str  # IDs, with spaces between them


def outcomes(
    ontology: Ontology, truth: Annotations, predicted: Annotations, tau: float
) -> list[Outcome]:
    """Both hold one protein, propagated. True terms go first, and then the highest scores."""
    true, own = set(truth.terms[truth.rows].tolist()), predicted.rows
    scores = dict(zip(predicted.terms[own].tolist(), predicted.scores[own].tolist(), strict=True))
    return [
        Outcome(
            term=ontology.terms[term],
            name=ontology.term_names[term],
            outcome=_OUTCOMES[term in true, scores.get(term, 0) >= tau],
            score=scores.get(term),
        )
        for term in sorted({*true, *scores}, key=lambda t: (t not in true, -scores.get(t, 0), -t))
    ]


def subgraph(ontology: Ontology, terms: list[Outcome]) -> list[Node]:
    """The true terms and the highest wrong ones. Each gets a column after its parents'."""
    drawn = [one for one in terms if one["outcome"] not in ("wrong", "below")]
    drawn += [one for one in terms if one["outcome"] == "wrong"][:WRONG_TERMS_SHOWN]
    numbers = ontology.terms.positions([one["term"] for one in drawn]).tolist()
    shown = dict(zip(numbers, drawn, strict=True))
    parents = {
        term: [parent for parent in ontology.parents_of(term) if parent in shown]
        for term in sorted(shown, reverse=True)  # parents first
    }
    columns: dict[int, int] = {}
    for term, above in parents.items():
        columns[term] = max((columns[parent] + 1 for parent in above), default=0)
    rows: dict[int, float] = {}
    for column in sorted(set(columns.values())):
        own = [term for term in parents if columns[term] == column]
        own.sort(key=lambda term: fmean([rows[parent] for parent in parents[term]] or [0]))
        rows |= zip(own, (np.arange(len(own)) - (len(own) - 1) / 2).tolist(), strict=True)
    return [
        {
            **shown[term],
            "column": columns[term],
            "row": rows[term],
            "parents": " ".join(ontology.terms[parent] for parent in parents[term]),
        }
        for term in rows
    ]
