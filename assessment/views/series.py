"""A series' public page."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from assessment.figures import boards
from assessment.models import Series
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.leaderboards import ranking, uncertainty
from assessment.usecases.series import courses
from assessment.views.choices import choices
from assessment.views.paging import paged
from assessment.views.refusals import refuse


def series(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_object_or_404(Series, slug=slug)
    try:
        columns, methods = courses.across_rounds(found, request.user, request.GET)
    except InputError as error:
        return refuse(request, error, 404)
    context = {
        "series": found,
        "rounds": found.rounds.exclude(challenge=None).select_related("challenge").reverse(),
        "columns": columns,
        "is_own": access.series(request.user).contains(found),
    }
    if columns:
        newest = columns[-1]
        context |= (paging := paged(request, newest.benchmark.challenge, methods))
        coming = [
            uncertainty.ask_for_rows(
                column,
                ranking.ranked_entries(column),
                [entry for one in paging["page"] if (entry := one.entries[place])],
            )
            for place, column in enumerate(columns)
        ]
        shown = boards.top_ten(
            (m for m in methods if any(m.ranks)), lambda m: m.listing.is_baseline
        )
        lines = {replace(m.listing.drawn, number=i): m.ranks for i, m in enumerate(shown)}
        names = [f"Round {column.benchmark.challenge.round.number}" for column in columns]
        context |= {
            "selection": newest,
            "choices": choices(newest) | {"benchmarks": [], "methods": []},
            "is_coming": any(coming),
            "ranks": lines and boards.ranks(str(newest.board), newest.metric, names, lines),
        }
    return render(request, "series.html", context)
