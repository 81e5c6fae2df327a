from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from assessment.models import Challenge
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.leaderboards import comparisons, figures, history, ranking, uncertainty
from assessment.usecases.leaderboards.selection import NothingRevealedError, Selection, select
from assessment.views.choices import choices
from assessment.views.paging import paged
from assessment.views.refusals import refuse

Context = dict[str, Any]
Page = Callable[[HttpRequest, Selection, list[ranking.Entry]], Context]
View = Callable[[HttpRequest, str], HttpResponse]

KEYWORDS_SHOWN = 25


def board_page(template: str) -> Callable[[Page], View]:
    def decorate(page: Page) -> View:
        @wraps(page)
        def view(request: HttpRequest, slug: str) -> HttpResponse:
            challenge = get_object_or_404(Challenge, slug=slug)
            try:
                selection = select(challenge, request.user, request.GET)
            except NothingRevealedError:
                return redirect("live" if access.live_benchmark(challenge) else "start", slug)
            except InputError as error:
                return refuse(request, error, 404, challenge)
            entries = ranking.ranked_entries(selection)
            context = {"challenge": challenge, "selection": selection, "entries": entries}
            context |= {"choices": choices(selection)} | page(request, selection, entries)
            return render(request, template, context)

        return view

    return decorate


@board_page("challenge/leaderboard.html")
def leaderboard(
    request: HttpRequest, selection: Selection, entries: list[ranking.Entry]
) -> Context:
    context = paged(request, selection.benchmark.challenge, entries)
    shown = figures.on_page(entries, context["page"])
    return context | {
        "is_coming": uncertainty.ask_for_rows(selection, entries, shown),
        "top_ten": figures.top_ten(entries),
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
    usable = comparisons.usable(selection, entries)
    context = {"usable": usable} | paged(request, selection.benchmark.challenge, usable)
    try:
        first, second = (
            comparisons.pick(entries, request.GET.getlist(s)) for s in comparisons.SIDES
        )
        if not first and not second:
            first, second = usable[:1], usable[1:2]
        context |= {"first": first, "second": second}
        if len(usable) > 1:
            context["outcome"] = comparisons.head_to_head(selection, first, second, waits=False)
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
    listed = {str(entry.listing.submission) for entry in entries}
    drawn = comparisons.in_figure(
        entries, [n for n in request.GET.getlist("submission") if n in listed]
    )
    is_coming = figures.ask_for_bins(selection, drawn, waits=False)
    bins, chosen = figures.bins(selection, drawn), {entry.listing.submission for entry in drawn}
    return {
        "figures": {"bins": bins, "keywords": figures.keywords(entries)[:KEYWORDS_SHOWN]},
        "is_coming": is_coming,
        "analyses": {row["analysis"] for row in bins if row["proteins"]},
        "options": [
            (e.listing.submission, e.listing.label, e.listing.submission in chosen) for e in entries
        ],
    }


@board_page("challenge/ranks.html")
def ranks(request: HttpRequest, selection: Selection, entries: list[ranking.Entry]) -> Context:
    columns, histories = history.history(selection)
    drawn = [
        {
            "name": method.listing.method_name,
            "baseline": method.listing.is_baseline,
            "ranks": method.ranks,
        }
        for place, method in enumerate(histories)
        if place < comparisons.CURVES_SHOWN or method.listing.is_baseline
    ]
    figure = {"benchmarks": [column.benchmark.label for column in columns], "methods": drawn}
    return paged(request, selection.benchmark.challenge, histories) | {
        "columns": columns,
        "figure": figure,
    }
