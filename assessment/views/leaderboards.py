from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from assessment.models import Challenge
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.leaderboards import (
    charts,
    comparisons,
    figures,
    history,
    ranking,
    uncertainty,
)
from assessment.usecases.leaderboards.selection import NothingRevealedError, Selection, select
from assessment.views.choices import choices
from assessment.views.paging import paged
from assessment.views.refusals import refuse

Context = dict[str, Any]
Page = Callable[[HttpRequest, Selection, list[ranking.Entry]], Context]
View = Callable[[HttpRequest, str], HttpResponse]


def board_page(template: str) -> Callable[[Page], View]:
    def decorate(page: Page) -> View:
        @wraps(page)
        def view(request: HttpRequest, slug: str) -> HttpResponse:
            challenge = get_object_or_404(Challenge, slug=slug)
            try:
                selection = select(challenge, request.user, request.GET)
                entries = ranking.ranked_entries(selection)
                own = page(request, selection, entries)
            except NothingRevealedError:
                return redirect("live" if access.live_benchmark(challenge) else "start", slug)
            except InputError as error:
                return refuse(request, error, 404, challenge)
            context = {"challenge": challenge, "selection": selection, "entries": entries}
            return render(request, template, context | {"choices": choices(selection)} | own)

        return view

    return decorate


@board_page("challenge/leaderboard.html")
def leaderboard(
    request: HttpRequest, selection: Selection, entries: list[ranking.Entry]
) -> Context:
    context = paged(
        request, selection.benchmark.challenge, comparisons.narrowed(selection, entries)
    )
    shown = figures.on_page(selection, entries, context["page"])
    return context | {
        "is_coming": uncertainty.ask_for_rows(selection, entries, shown),
        "bars": list(charts.bars(selection, entries)),
        "excuses": sorted(
            {(e.listing.team_name, e.listing.excuse) for e in entries if e.listing.excuse}
        ),
        "unranked": {entry.unranked for entry in entries},
    }


@board_page("challenge/compare.html")
def head_to_head(
    request: HttpRequest, selection: Selection, entries: list[ranking.Entry]
) -> Context:
    """With no choice made, the leader meets the runner-up."""
    usable = comparisons.usable(selection, comparisons.narrowed(selection, entries))
    sides = {side: ",".join(request.GET.getlist(side)) for side in comparisons.SIDES}
    context = {"usable": usable, "choices": choices(selection, sides)} | paged(
        request, selection.benchmark.challenge, usable
    )
    try:
        first, second = (
            comparisons.pick(entries, request.GET.getlist(s)) for s in comparisons.SIDES
        )
        if not first and not second:
            best = comparisons.ranked_first(usable)
            first, second = best[:1], best[1:2]
        context |= {"first": first, "second": second}
        if len(usable) > 1:
            context["sides_query"] = selection.query(None, **sides)
            context["outcome"] = comparisons.head_to_head(selection, first, second, waits=False)
        if len(first) * len(second) > 1:
            between = comparisons.grid(selection, entries, waits=False, sides=[first, second])
            context["between"] = list(charts.grid(selection, between))
    except comparisons.NotReadyError:
        context["is_coming"] = True
    except InputError as error:
        context["problem"] = str(error)
    options = (*context.get("first", ()), *context.get("second", ()), *context["page"])
    context["options"] = sorted({e.score.pk: e for e in options}.values(), key=lambda e: e.order)
    grid = comparisons.grid(selection, entries, waits=False)
    return {"grid": grid.rows, "is_coming": grid.is_coming} | context


@board_page("challenge/analyses.html")
def analyses(request: HttpRequest, selection: Selection, entries: list[ranking.Entry]) -> Context:
    entries = ranking.ranked_entries(selection := selection.for_analyses)
    drawn = comparisons.in_figure(selection, entries)
    is_coming = figures.ask_for_bins(selection, drawn, waits=False)
    found, chosen = list(charts.analysed(selection, entries)), {e.score.pk for e in drawn}
    return {
        "selection": selection,
        "choices": choices(selection) | {"species": [], "modes": []},
        "charts": found,
        "is_coming": is_coming,
        "has_identities": any(chart.name == "identity" for chart in found),
        "options": [(e.listing.submission, e.listing.label, e.score.pk in chosen) for e in entries],
    }


@board_page("challenge/ranks.html")
def ranks(request: HttpRequest, selection: Selection, entries: list[ranking.Entry]) -> Context:
    columns, histories = history.history(selection)
    return paged(request, selection.benchmark.challenge, histories) | {
        "columns": columns,
        "charts": list(charts.ranks(selection, columns, histories)),
    }
