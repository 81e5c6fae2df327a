"""One protein or one term, across a leaderboard's methods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from assessment.models import Evaluation
from assessment.models.bulk import one_of
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.leaderboards import figures
from assessment.usecases.leaderboards.ranking import Entry
from assessment.usecases.leaderboards.selection import Selection, select

# The scorer's libraries are large, so each function imports them: most web processes need none.
if TYPE_CHECKING:
    from assessment.usecases.evaluations.proteins import Protein

METHODS_AT_ONCE = 10  # each costs a look into its file
Row = dict[str, Any]


@dataclass(frozen=True)
class Term:
    selection: Selection  # of the term's aspect
    id: str
    name: str
    proteins: list[str]  # those of the board that have it


def graph(user: access.Viewer, evaluation: Evaluation, parameters: Mapping[str, object]) -> Row:
    from assessment.usecases.evaluations import proteins

    target, aspect, tau = (str(parameters.get(n, "")).strip() for n in ("target", "aspect", "tau"))
    protein = proteins.find(evaluation.benchmark, target, aspect)
    return proteins.graph(protein, evaluation, tau, access.predictions(user).contains(evaluation))


def protein(
    selection: Selection, user: access.Viewer, parameters: Mapping[str, str]
) -> tuple["Protein", Selection]:
    """With the leaderboard that it is on."""
    from assessment.usecases.evaluations import proteins

    found = proteins.find(
        selection.benchmark, parameters.get("target", ""), parameters.get("aspect", "")
    )
    boards = [b for b in selection.boards if b.aspect == found.aspect]
    group = next((b.knowledge for b in boards if found.knowledge in b.knowledge), "")
    board = {"benchmark": selection.benchmark.number, "aspect": found.aspect, "knowledge": group}
    return found, select(selection.benchmark.challenge, user, board)


def sharing(user: access.Viewer, selection: Selection, entries: Sequence[Entry]) -> list[Entry]:
    readable = access.predictions(user).filter(benchmark=selection.benchmark)
    shared = set(readable.values_list("pk", flat=True))
    return [entry for entry in entries if entry.listing.evaluation in shared]


def side_by_side(found: "Protein", entries: Sequence[Entry]) -> tuple[list[Row], list[Row]]:
    """Each method's summary, and each term that is true or predicted, with a cell per method.

    `entries` are among those that `sharing` gave.
    """
    from assessment.usecases.evaluations import proteins

    listed = one_of(entry.listing.evaluation for entry in entries)
    evaluations = Evaluation.objects.filter(pk__in=listed).select_related("submission").in_bulk()
    terms = {one["term"]: one for one in proteins.as_truth(found.outcomes(None, 1))}
    methods, columns = [], []
    for entry in entries:
        tau = found.threshold(evaluation := evaluations[entry.listing.evaluation])
        outcomes = found.outcomes(evaluation, tau)
        own = {"evaluation": evaluation.pk, "tau": tau} | proteins.summary(outcomes)
        methods.append(figures.named(entry) | own)
        columns.append({one["term"]: one for one in outcomes})
        terms = terms | {one["term"]: one for one in outcomes if one["outcome"] == "wrong"}
    return methods, [
        {"term": term, "name": one["name"], "is_true": one["outcome"] == "true"}
        | {"cells": [column.get(term) for column in columns]}
        for term, one in terms.items()
    ]


def term(selection: Selection, user: access.Viewer, typed: str) -> Term:
    """By ID or by name. The board keeps its group, if the term's aspect has that."""
    from assessment.usecases.evaluations.inputs import as_scored, load
    from assessment.usecases.evaluations.terms import find_term

    scored, benchmark = load(selection.benchmark).benchmark, selection.benchmark
    number, aspect = find_term(scored, typed)
    groups = [board.knowledge for board in selection.boards if board.aspect == aspect]
    if not groups or scored.is_screen:
        raise InputError("The benchmark has no leaderboard for that term's aspect.")
    group = selection.board.knowledge if selection.board.knowledge in groups else groups[0]
    board = {"benchmark": benchmark.number, "aspect": aspect, "knowledge": group}
    selection = select(benchmark.challenge, user, board)
    truth = scored.aspects[aspect].truth.take(scored.members(as_scored(selection.board)))
    having = truth.proteins.take(truth.owners[truth.terms[truth.rows] == number])
    ontology = scored.ontology
    return Term(selection, ontology.terms[number], ontology.term_names[number], list(having.series))


def term_scores(found: Term, entries: Sequence[Entry]) -> list[Row]:
    """Best first. A term with too few proteins has none."""
    rows = [
        figures.named(entry) | {"auroc": own[0], "average_precision": own[1]}
        for entry, own in figures.analysed(found.selection, entries, ("terms", found.id))
        if own
    ]
    return sorted(rows, key=lambda row: -row["auroc"])
