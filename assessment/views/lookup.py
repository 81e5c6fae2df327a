"""The pages of one protein and of one term, and the glossary."""

from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from assessment.figures.glossary import GLOSSARY
from assessment.models import Challenge
from assessment.scoring.errors import InputError
from assessment.scoring.terms.aspects import aspect_label
from assessment.usecases import access
from assessment.usecases.leaderboards import figures, lookup, ranking
from assessment.usecases.leaderboards.ranking import Entry
from assessment.usecases.leaderboards.selection import Selection, select
from assessment.views.choices import Choice, choices
from assessment.views.leaderboards import Context, board_page
from assessment.views.paging import paged
from assessment.views.refusals import refuse

PROTEINS_SHOWN = 500


def glossary(request: HttpRequest) -> HttpResponse:
    return render(request, "glossary.html", {"glossary": GLOSSARY})


@csrf_exempt  # It changes nothing. It is a POST because a sequence is too long for an address.
def look_up(request: HttpRequest, slug: str) -> HttpResponse:
    challenge = get_object_or_404(Challenge, slug=slug)
    try:
        selection = select(challenge, request.user, request.GET)
    except InputError as error:
        return refuse(request, error, 404, challenge)
    context: Context = {"challenge": challenge, "selection": selection}
    if typed := request.POST.get("protein", ""):
        from assessment.usecases.evaluations.proteins import targets_for  # loads the scorer

        try:
            context["matches"] = targets_for(selection.benchmark, typed)
        except InputError as error:
            context["problem"] = str(error)
    if len(matches := context.get("matches", ())) == 1:
        query = urlencode({"benchmark": selection.benchmark.number, "target": matches[0]})
        return redirect(f"{reverse('protein-page', args=[slug])}?{query}")
    return render(request, "challenge/look_up.html", context | {"typed": typed})


@board_page("challenge/protein.html")
def protein(request: HttpRequest, selection: Selection, entries: list[Entry]) -> Context:
    found, selection = lookup.protein(selection, request.user, request.GET.dict())
    sharing = lookup.sharing(request.user, selection, entries := ranking.ranked_entries(selection))
    page = Paginator(sharing, lookup.METHODS_AT_ONCE).get_page(request.GET.get("page"))
    methods, terms = lookup.side_by_side(found, list(page))
    own = {"benchmark": selection.benchmark.number, "target": found.target}
    return {
        "selection": selection,
        "protein": found,
        "aspects": _aspects(found.facts, own),
        "page": page,
        "unshared": len(entries) - len(sharing),
        "methods": methods,
        "terms": terms,
    }


@board_page("challenge/term.html")
def term(request: HttpRequest, selection: Selection, entries: list[Entry]) -> Context:
    found = lookup.term(selection, request.user, request.GET.get("term", ""))
    entries = ranking.ranked_entries(selection := found.selection)
    context = paged(request, selection.benchmark.challenge, entries)
    is_scored = len(found.proteins) >= selection.benchmark.protocol.min_positives
    return context | {
        "selection": selection,
        "groups": choices(selection, {"term": found.id})["groups"],
        "term": found,
        "proteins": found.proteins[:PROTEINS_SHOWN],
        "is_coming": is_scored and figures.ask_for_bins(selection, context["page"], waits=False),
        "rows": lookup.term_scores(found, context["page"]),
    }


def graph(request: HttpRequest, pk: int) -> HttpResponse:
    """One method's predictions for one protein."""
    evaluation = get_object_or_404(access.evaluations(request.user), pk=pk)
    challenge = evaluation.benchmark.challenge
    try:
        found = lookup.graph(request.user, evaluation, request.GET)
    except InputError as error:
        return refuse(request, error, 404, challenge)
    context = {"challenge": challenge, "evaluation": evaluation, "graph": found}
    context["aspects"] = _aspects(found, {"target": found["target"]})
    context["wrong_drawn"] = sum(node["outcome"] == "wrong" for node in found["results"])
    return render(request, "submission/protein.html", context)


def _aspects(of: Context, query: Context) -> list[Choice]:
    return [
        Choice(aspect_label(name), urlencode(query | {"aspect": name}), name == of["aspect"])
        for name in of["aspects"]
    ]
