"""The data behind a leaderboard's other figures: top ten, keywords, and TALE's analyses."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from assessment.models import Analysis, Benchmark, Evaluation
from assessment.models.bulk import one_of
from assessment.scoring.terms.aspects import OVERALL
from assessment.usecases import access
from assessment.usecases.challenges.methods import facts_by_submission
from assessment.usecases.evaluations import orders
from assessment.usecases.leaderboards.comparisons import CURVES_SHOWN
from assessment.usecases.leaderboards.listing import Listing, listing_of
from assessment.usecases.leaderboards.ranking import Entry
from assessment.usecases.leaderboards.selection import Selection

Row = dict[str, Any]


def _in_top_ten(entries: Sequence[Entry]) -> list[Entry]:
    """As in CAFA's figures, the baselines follow the ten best methods."""
    ranked = [entry for entry in entries if entry.rank]
    baselines = [entry for entry in ranked if entry.listing.is_baseline]
    return [entry for entry in ranked if not entry.listing.is_baseline][:CURVES_SHOWN] + baselines


def on_page(entries: Sequence[Entry], rows: Iterable[Entry]) -> list[Entry]:
    """A page's rows, and those of its figure."""
    return list({entry.score.pk: entry for entry in (*rows, *_in_top_ten(entries))}.values())


def top_ten(entries: Sequence[Entry]) -> list[Row]:
    return [
        _named(entry)
        | {name: getattr(entry.score, name) for name in ("value", "low", "high", "coverage")}
        for entry in _in_top_ten(entries)
    ]


def keywords(entries: Sequence[Entry]) -> list[Row]:
    """How many of the ranked methods name each, and how many of the ten best."""
    ranked = [e for e in entries if e.rank and not e.listing.is_baseline]
    found = facts_by_submission(entry.listing.submission for entry in ranked)
    named = [
        {word.casefold() for word in facts["keywords"]}
        for facts in (found[e.listing.submission] for e in ranked)
    ]
    overall, best = (
        Counter(w for words in part for w in words) for part in (named, named[:CURVES_SHOWN])
    )
    order = sorted(overall, key=lambda word: (-overall[word], word))
    return [{"keyword": word, "methods": overall[word], "top_ten": best[word]} for word in order]


def bins(selection: Selection, entries: Sequence[Entry]) -> list[Row]:
    """They cover all species of the board's aspect and group."""
    board = selection.board
    found = Analysis.objects.filter(
        board__benchmark=board.benchmark_id,
        board__aspect=board.aspect,
        board__knowledge=board.knowledge,
        evaluation__in=[entry.listing.evaluation for entry in entries],
    )
    by_evaluation = dict(found.values_list("evaluation", "bins"))
    return [
        _named(entry) | {key: row[key] for key in ("analysis", "bin", "proteins", "fmax")}
        for entry in entries
        for row in by_evaluation.get(entry.listing.evaluation, ())
    ]


def ask_for_bins(selection: Selection, entries: Sequence[Entry], waits: bool) -> bool:
    """Gives whether some are still coming."""
    wanted = [entry.listing for entry in entries if selection.board.aspect != OVERALL]
    return _ask_for_analyses(selection.benchmark, wanted, waits)


def ask_for_extremes(evaluation: Evaluation, waits: bool) -> bool:
    """Gives whether they are still coming."""
    listed = listing_of(evaluation)
    return _ask_for_analyses(evaluation.benchmark, [listed] if listed else [], waits)


def _ask_for_analyses(benchmark: Benchmark, wanted: Sequence[Listing], waits: bool) -> bool:
    def lacking() -> list[orders.Order]:
        made = Analysis.objects.filter(evaluation__in=one_of(one.evaluation for one in wanted))
        analysed = set(made.values_list("evaluation", flat=True))
        absent = (one for one in wanted if one.evaluation not in analysed)
        return orders.analyses(benchmark, absent, orders.ASKED_ANALYSIS)

    return orders.is_coming(benchmark, lacking, waits)


def _named(entry: Entry) -> Row:
    listing = entry.listing
    names = {"method": listing.label, "team": listing.team_name}
    return {"submission": listing.submission, **names, "baseline": listing.is_baseline}


def protein(user: access.Viewer, evaluation: Evaluation, parameters: Mapping[str, object]) -> Row:
    from assessment.usecases.evaluations.analyses import protein_graph

    is_shared = access.predictions(user).contains(evaluation)
    target, aspect = (str(parameters.get(name, "")).strip() for name in ("target", "aspect"))
    graph = protein_graph(evaluation, target, aspect, is_shared)
    return {"has_predictions": is_shared} | graph
