from dataclasses import replace
from itertools import chain, groupby
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from assessment.figures.analyses import calibration
from assessment.jobs import job_queue
from assessment.models import Board, Evaluation, JobState, Queue, Score
from assessment.models.job import OPEN_STATES
from assessment.scoring.errors import InputError
from assessment.storage.serving import attachment
from assessment.usecases import access
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import methods
from assessment.usecases.leaderboards import figures, listing, uncertainty
from assessment.usecases.leaderboards.selection import select
from assessment.usecases.submissions import eligibility, quotas
from assessment.usecases.submissions.outlook import Outlook
from assessment.views.choices import Choice
from assessment.views.refusals import refuse


@login_required
def submission(request: HttpRequest, pk: int) -> HttpResponse:
    """The team's own view. It refreshes itself while work is owed."""
    readable = access.submissions(request.user)
    found = get_object_or_404(readable, pk=pk)
    job = (
        found.jobs.filter(state__in=OPEN_STATES)
        .exclude(queue=Queue.ANALYSIS)
        .order_by("pk")
        .first()
    )
    found.refresh_from_db()  # after its job, which may just have ended
    latest = access.evaluations(request.user).filter(submission=found).last()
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
    try:
        context |= _board_asked_for(found, request) | _results(found)
    except InputError as error:
        return refuse(request, error, 404, found.benchmark.challenge)
    context["is_coming"] |= is_analysing
    return render(request, "submission/public.html", context)


def _board_asked_for(evaluation: Evaluation, request: HttpRequest) -> dict[str, Any]:
    """The leaderboard that a reader came from, and the analysis that goes with it."""
    benchmark, listed = evaluation.benchmark, listing.listing_of(evaluation)
    asked = request.GET.dict() | {"benchmark": benchmark.number, "methods": ""}
    selection = select(benchmark.challenge, request.user, asked)
    analyses = list(evaluation.analyses.select_related("board").defer("terms"))
    wanted = (one for one in analyses if one.board == selection.for_analyses.board)
    if not (shown := next(chain(wanted, analyses), None)):
        return {"selection": selection}
    groups = groupby(shown.extremes, lambda row: (row["kind"], row["end"]))
    own = replace(selection, board=shown.board, chosen=(str(evaluation.submission_id),))
    chart = None
    if listed and shown.calibration:
        drawn = own.roster.listed[evaluation.pk].drawn
        chart = calibration(own.for_analyses.subject, {drawn: shown.calibration})
    return {
        "selection": selection,
        "analysis": shown,
        "extremes": [(*key, list(rows)) for key, rows in groups],
        "calibration": chart,
        "own_query": own.query(),
        "analysis_choices": [
            Choice(
                f"{one.board.aspect_label} {one.board.knowledge}".removesuffix(" all"),
                f"{selection.query(one.board)}#extremes",
                one == shown,
            )
            for one in analyses
        ],
    }


def _results(evaluation: Evaluation | None) -> dict[str, Any]:
    if not evaluation:
        return {}
    tables: dict[str, dict[Board, list[Score]]] = {}
    for score in (scores := list(evaluation.scores_over_all_species)):
        tables.setdefault(score.mode, {}).setdefault(score.board, []).append(score)
    return {
        "evaluation": evaluation,
        "tables": tables,
        "is_coming": uncertainty.ask_for_method(evaluation, scores),
        "is_listed": bool(listing.listing_of(evaluation)),
    }
