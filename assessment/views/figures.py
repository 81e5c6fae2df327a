"""A figure of a page as a file for a paper, or as the description that the page draws."""

from collections.abc import Callable, Iterable
from dataclasses import asdict

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from assessment.figures.chart import FORMATS, Chart, file_stem
from assessment.models import Challenge
from assessment.scoring.errors import InputError
from assessment.usecases.evaluations import orders
from assessment.usecases.leaderboards import (
    charts,
    comparisons,
    figures,
    history,
    ranking,
    uncertainty,
)
from assessment.usecases.leaderboards.ranking import Entry
from assessment.usecases.leaderboards.selection import Selection, select
from assessment.views.refusals import refuse

Charts = tuple[Iterable[Chart], bool]  # and whether a part of them is still coming


def _bars(request: HttpRequest, selection: Selection, entries: list[Entry]) -> Charts:
    def has_intervals() -> bool:
        entries[:] = ranking.ranked_entries(selection)
        shown = comparisons.in_figure(selection, entries)
        return not uncertainty.ask_for_rows(selection, entries, shown)

    is_coming = not orders.wait_until(has_intervals)
    return charts.bars(selection, entries), is_coming


def _grid(request: HttpRequest, selection: Selection, entries: list[Entry]) -> Charts:
    sides = [comparisons.pick(entries, request.GET.getlist(side)) for side in comparisons.SIDES]
    found = comparisons.grid(selection, entries, waits=True, sides=sides)
    return charts.grid(selection, found), found.is_coming


def _analyses(request: HttpRequest, selection: Selection, entries: list[Entry]) -> Charts:
    entries = ranking.ranked_entries(selection := selection.for_analyses)
    shown = comparisons.in_figure(selection, entries)
    return charts.analysed(selection, entries), figures.ask_for_bins(selection, shown, waits=True)


_GROUPS: dict[str, Callable[[HttpRequest, Selection, list[Entry]], Charts]] = {
    "bars": _bars,
    "curves": lambda _, selection, entries: (charts.curves(selection, entries), False),
    "grid": _grid,
    "analyses": _analyses,
    "ranks": lambda _, selection, __: (charts.ranks(selection, *history.history(selection)), False),
}


def figure(request: HttpRequest, slug: str, group: str, stem: str, kind: str) -> HttpResponse:
    """`stem` is the end of a chart's file stem, such as its name."""
    challenge = get_object_or_404(Challenge, slug=slug)
    if group not in _GROUPS or kind not in (*FORMATS, "json"):
        raise Http404
    try:
        selection = select(challenge, request.user, request.GET)
        found, is_coming = _GROUPS[group](request, selection, ranking.ranked_entries(selection))
        chart = next((one for one in found if f"-{one.file_stem}".endswith(f"-{stem}")), None)
    except InputError as error:
        return refuse(request, error, 404, challenge)
    if is_coming:
        waiting = InputError("Parts of the figure are still being worked out. Try again shortly.")
        return refuse(request, waiting, 409, challenge)
    if not chart:
        raise Http404
    if kind == "json":
        return JsonResponse(asdict(chart))
    from assessment.figures.drawing import draw  # Matplotlib is slow to load

    name = file_stem(slug, "benchmark", selection.benchmark.number, chart.file_stem)
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{kind}")}
    return HttpResponse(draw(chart, [kind])[kind], "application/octet-stream", headers=headers)
