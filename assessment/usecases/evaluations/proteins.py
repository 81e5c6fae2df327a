"""Find one protein of a benchmark, and lay methods' predictions beside its truth."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from assessment.formats.text.cells import tidy_targets
from assessment.formats.text.layout import excerpt
from assessment.models import Benchmark, Evaluation
from assessment.scoring.benchmark import Benchmark as Scored
from assessment.scoring.errors import InputError
from assessment.scoring.measurement import Measurement
from assessment.scoring.names import Names
from assessment.scoring.protocol import ALL
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.aspects import aspect_label
from assessment.scoring.terms.subgraph import Outcome, outcomes, subgraph
from assessment.usecases.evaluations.inputs import load, measure

_FEW = 5


@dataclass(frozen=True)
class Protein:
    """In one of its aspects."""

    scored: Scored
    target: str
    aspect: str
    aspects: list[str]
    knowledge: str
    truth: Annotations

    @property
    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("target", "aspect", "aspects", "knowledge")}

    def predicted(self, evaluation: Evaluation | None) -> Annotations:
        """Propagated, and without the terms that do not count."""
        if evaluation:
            measurement = measure(evaluation.submission, self.scored, Names([self.target]))
        else:
            none = np.zeros(0, np.int32)
            measurement = Measurement(self.scored, Annotations.from_rows(Names([]), none, none))
        predicted = measurement.pairs(self.aspect).matches.predicted
        return predicted.take(predicted.proteins.positions([self.target]))

    def threshold(self, evaluation: Evaluation) -> float:
        """That of the method's Fmax in the protein's group or, if that has no board, the first."""
        where = {"board__aspect": self.aspect, "board__species": ALL}
        scores = evaluation.scores.filter(mode="full", metric="fmax", **where).order_by("pk")
        taus = sorted(
            scores.values_list("board__knowledge", "tau"),
            key=lambda one: self.knowledge not in one[0],
        )
        return next((tau for _, tau in taus if tau), 0.5)

    def outcomes(self, evaluation: Evaluation | None, tau: float) -> list[Outcome]:
        return outcomes(self.scored.ontology, self.truth, self.predicted(evaluation), tau)


def targets_for(benchmark: Benchmark, typed: str) -> list[str]:
    """The benchmark's proteins with that name, accession or sequence, which may be FASTA."""
    loaded, typed = load(benchmark), typed.strip()
    proteins = loaded.benchmark.proteins
    if typed in proteins:
        return [typed]
    header, _, rest = typed.partition("\n") if typed.startswith(">") else (typed, "", typed)
    name = tidy_targets(pl.Series([(header.lstrip(">").split() or [""])[0]]))[0] or ""
    sequence = re.sub(r"[\s\d*]", "", rest).upper()
    found = loaded.sequences.filter(sequence=sequence)["protein"] if sequence else pl.Series([])
    if found.is_empty() and not (typed.startswith(">") and sequence):
        names = loaded.files.accessions
        found = names.filter(pl.col("protein").str.to_uppercase() == name.upper())["target"]
    if targets := sorted({target for target in found if target in proteins}):
        return targets
    raise InputError(
        f"The benchmark has no protein {excerpt(typed)}. Give a target, an accession or a whole "
        "sequence. Only targets that gained annotations are in a benchmark."
    )


def find(benchmark: Benchmark, typed: str, spelling: str) -> Protein:
    target, *others = targets_for(benchmark, typed)
    if others:
        listed = ", ".join([target, *others][:_FEW])
        raise InputError(f"{len(others) + 1} proteins match, such as {listed}. Give one of them.")
    scored = load(benchmark).benchmark
    having = [name for name, aspect in scored.aspects.items() if target in aspect.truth.proteins]
    if not having or scored.is_screen:
        raise InputError(f"The benchmark has no terms for {excerpt(target)}.")
    if (aspect := scored.ontology.aspect(spelling) if spelling else having[0]) not in having:
        raise InputError(f"{excerpt(target)} is not in the benchmark for {aspect_label(aspect)}.")
    own = scored.aspects[aspect]
    place = own.truth.proteins.positions([target])
    group = str(own.knowledge[int(place[0])])
    return Protein(scored, target, aspect, having, group, own.truth.take(place))


def graph(protein: Protein, evaluation: Evaluation, typed: str, is_shared: bool) -> dict[str, Any]:
    """`typed` is a threshold, or empty for the method's own."""
    own = protein.threshold(evaluation)
    tau = _threshold(typed) if typed else own
    terms = protein.outcomes(evaluation if is_shared else None, tau)
    terms = terms if is_shared else as_truth(terms)
    return protein.facts | {
        "has_predictions": is_shared,
        "tau": tau,
        "own_tau": own,
        "summary": summary(terms) if is_shared else None,
        "terms": terms,
        "results": subgraph(protein.scored.ontology, terms),
    }


def as_truth(terms: list[Outcome]) -> list[Outcome]:
    return [term | {"outcome": "true"} for term in terms]


def summary(terms: list[Outcome]) -> dict[str, float]:
    counts = Counter(term["outcome"] for term in terms)
    found, missed, wrong = (counts[name] for name in ("found", "missed", "wrong"))
    f1 = 2 * found / (2 * found + missed + wrong)
    return {"found": found, "missed": missed, "wrong": wrong, "below": counts["below"], "f1": f1}


def _threshold(typed: str) -> float:
    is_number = re.fullmatch(r"\d?[.,]?\d{1,9}", typed, re.ASCII)
    if not 0 < (tau := float(typed.replace(",", ".")) if is_number else 0) <= 1:
        raise InputError("The threshold is a number above 0, and at most 1.")
    return tau
