from itertools import groupby
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from assessment.jobs import job_queue
from assessment.models import Board, Evaluation, JobState, Queue, Score
from assessment.models.job import OPEN_STATES
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import METRICS
from assessment.scoring.terms.aspects import aspect_label
from assessment.storage.serving import attachment
from assessment.usecases import access
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import methods
from assessment.usecases.leaderboards import figures, listing, uncertainty
from assessment.usecases.submissions import eligibility, quotas
from assessment.usecases.submissions.outlook import Outlook
from assessment.views.choices import Choice
from assessment.views.refusals import refuse


@login_required
def submission(request: HttpRequest, pk: int) -> HttpResponse:
    """The team's own view. It refreshes itself while work is owed."""
    readable = access.submissions(request.user)
    found = get_object_or_404(readable, pk=pk)
    latest = access.evaluations(request.user).filter(submission=found).last()
    job = (
        found.jobs.filter(state__in=OPEN_STATES)
        .exclude(queue=Queue.ANALYSIS)
        .order_by("pk")
        .first()
    )
    outlook = Outlook(found.method.team)
    context = {
        "challenge": found.challenge,
        "standing": outlook.standings[pk],
        "note": outlook.note(found),
        "unscored": listing.failed_in_view(request.user, found.challenge),
        "submission": found,
        "job": job,
        "ahead": job_queue.place_in_queue(job) if job and job.state == JobState.QUEUED else 0,
        "live": access.live_benchmark(found.challenge),
        "other_models": readable.filter(file=found.file.name).exclude(pk=pk).exclude(file=""),
        "is_deletable": quotas.unreadable().filter(pk=pk).exists(),
    }
    return render(request, "submission/private.html", context | _results(latest))


@login_required
def file(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    found = get_object_or_404(access.submissions(request.user), pk=pk)
    return attachment(request, found.file, found.file_name, found.size)


@login_required
@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(access.submissions(request.user), pk=pk)
    eligibility.withdraw(signed_in(request), found)
    return redirect(found)


@login_required
@require_POST
def delete_file(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(access.submissions(request.user), pk=pk)
    try:
        quotas.delete_unreadable_file(signed_in(request), found)
    except InputError as error:
        return refuse(request, error, 400, found.challenge)
    return redirect(found)


def evaluation(request: HttpRequest, pk: int) -> HttpResponse:
    """The public view: one method's scores, and how to repeat them."""
    found = get_object_or_404(access.evaluations(request.user), pk=pk)
    context: dict[str, Any] = {
        "challenge": found.benchmark.challenge,
        "method": found.submission.method,
        "facts": methods.facts_by_submission([found.submission_id])[found.submission_id],
        "may_describe": access.describable_methods(request.user).contains(found.submission.method),
    }
    is_analysing = figures.ask_for_extremes(found, waits=False)
    context |= _results(found) | _extremes(found, request)
    context["is_coming"] |= is_analysing
    return render(request, "submission/public.html", context)


def protein(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(access.evaluations(request.user), pk=pk)
    challenge = found.benchmark.challenge
    try:
        graph = figures.protein(request.user, found, request.GET)
    except InputError as error:
        return refuse(request, error, 404, challenge)
    aspects = [
        Choice(
            aspect_label(name),
            urlencode({"target": graph["target"], "aspect": name}),
            name == graph["aspect"],
        )
        for name in graph["aspects"]
    ]
    context = {"challenge": challenge, "evaluation": found, "graph": graph, "aspects": aspects}
    return render(request, "submission/protein.html", context)


def _extremes(evaluation: Evaluation, request: HttpRequest) -> dict[str, Any]:
    analyses = {
        f"{a.board.aspect_label} {a.board.knowledge}".removesuffix(" all"): a
        for a in evaluation.analyses.select_related("board")
    }
    shown = analyses.get(request.GET.get("board", "")) or next(iter(analyses.values()), None)
    if not shown:
        return {}
    groups = groupby(shown.extremes, lambda row: (row["kind"], row["end"]))
    return {
        "analysis": shown,
        "extremes": [(*key, list(rows)) for key, rows in groups],
        "analysis_choices": [
            Choice(label, f"{urlencode({'board': label})}#extremes", one == shown)
            for label, one in analyses.items()
        ],
    }


def _results(evaluation: Evaluation | None) -> dict[str, Any]:
    if not evaluation:
        return {}
    tables: dict[str, dict[Board, list[Score]]] = {}
    for score in (scores := list(evaluation.scores_over_all_species)):
        tables.setdefault(score.mode, {}).setdefault(score.board, []).append(score)
    metrics = [METRICS[name] for name in evaluation.benchmark.metrics]
    return {
        "evaluation": evaluation,
        "tables": tables,
        "metrics": metrics,
        "is_coming": uncertainty.ask_for_method(evaluation, scores),
        "is_listed": bool(listing.listing_of(evaluation)),
    }
