"""Score terms from a protein's alignments with annotated proteins."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import polars as pl

from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.compiled import in_parallel, kernel, slices
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.propagation import PROTEINS_PER_PIECE
from predictors.alignment import diamond
from predictors.alignment.diamond import Hits, Search
from predictors.core.batches import Predict, in_batches, target_batches
from predictors.core.examples import Examples, wanted_examples
from predictors.core.progress import Meter
from predictors.core.scores import DECIMALS, tidied
from predictors.core.task import Prediction, Task

Rule: TypeAlias = Callable[[Hits, Examples], Annotations]


def bit_score_shares(hits: Hits, examples: Examples) -> Annotations:
    """DIAMONDScore: of the bit score of all hits among `examples`, the share with each term."""
    return transfer_terms(hits, hits.table["bits"].to_numpy(writable=True), examples.annotations)


def highest_identities(hits: Hits, examples: Examples) -> Annotations:
    """CAFA's BLAST rule: the highest identity of a hit with each term."""
    identities = hits.table["identity"].to_numpy() / 100
    return transfer_terms(hits, identities, examples.annotations, as_share=False)


def aligned(search: Search, rule: Rule, examples: Examples) -> Predict:
    return lambda targets, advance: rule(search.hits(Names(targets["protein"])), examples)


def predict_by_alignment(task: Task, rule: Rule) -> Prediction:
    task.refuse_settings()
    searching, scoring = Meter.reporting_to(task.report).split([9, 1])
    wanted = wanted_examples(task)
    search = diamond.search(task, task.files.target_sequences, searching)
    aspects = [aligned(search, rule, examples) for examples in wanted.values()]
    return in_batches(task, aspects, scoring, {"diamond": search.details})


def identities_to_training(task: Task) -> pl.DataFrame:
    """Target, aspect, and its highest identity to a training protein of that aspect, or 0."""
    meter = Meter.reporting_to(lambda _: None)
    search, tables = diamond.search(task, task.files.target_sequences, meter), []
    for aspect, examples in wanted_examples(task).items():
        is_example = examples.proteins.positions(search.subjects.series) != ABSENT
        for targets in target_batches(task):
            hits = search.hits(Names(targets["protein"])).table
            hits, highest = hits.filter(is_example[hits["subject"]]), np.zeros(len(targets))
            np.maximum.at(highest, hits["query"].to_numpy(), hits["identity"].to_numpy() / 100)
            columns = {"aspect": aspect, "identity": highest.round(DECIMALS)}
            tables.append(pl.DataFrame({"target": targets["protein"], **columns}))
    return pl.concat(tables)


def transfer_terms(
    hits: Hits, weights: Floats, annotations: Annotations, as_share: bool = True
) -> Annotations:
    """A term's score is its share of the hits' weights, or else the highest weight that it has."""
    known = annotations.for_proteins(hits.subjects)
    subjects = hits.table["subject"].to_numpy(writable=True)
    first_hits = np.searchsorted(hits.table["query"].to_numpy(), np.arange(len(hits.queries) + 1))
    term_count = int(known.terms.max(initial=0)) + 1

    def transfer(piece: slice) -> Annotations:
        queries = hits.queries.take(piece)
        offsets = np.zeros(len(queries) + 1, np.int64)
        room = len(queries) * term_count
        terms, scores = np.empty(room, np.int32), np.empty(room)
        _transfer(
            (first_hits[piece.start : piece.stop + 1], subjects, weights),
            (known.starts, known.ends, known.terms),
            as_share,
            np.zeros(term_count),
            (offsets, terms, scores),
        )
        used = slice(offsets[-1])
        return tidied(Annotations(queries, offsets[:-1], offsets[1:], terms[used], scores[used]))

    pieces = in_parallel(transfer, slices(len(hits.queries), PROTEINS_PER_PIECE))
    return Annotations.join(hits.queries, list(pieces))


@kernel
def _transfer(
    hits: tuple[Ints, Ints, Floats],
    known: tuple[Ints, Ints, Ints],
    as_share: bool,
    by_term: Floats,
    out: tuple[Ints, Ints, Floats],
) -> None:
    first_hits, subjects, weights = hits
    starts, ends, terms = known
    offsets, out_terms, out_scores = out
    written = 0
    for query in range(len(first_hits) - 1):
        total = 0.0
        for hit in range(first_hits[query], first_hits[query + 1]):
            subject, weight = subjects[hit], weights[hit]
            if starts[subject] == ends[subject] or weight <= 0:
                continue
            total += weight
            for term in terms[starts[subject] : ends[subject]]:
                if by_term[term] == 0:
                    out_terms[written] = term
                    written += 1
                by_term[term] = by_term[term] + weight if as_share else max(by_term[term], weight)
        for row in range(offsets[query], written):
            out_scores[row] = by_term[out_terms[row]] / (total if as_share else 1)
            by_term[out_terms[row]] = 0
        offsets[query + 1] = written
