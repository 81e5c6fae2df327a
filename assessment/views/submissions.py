from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from assessment.models import Board, Evaluation, Score, Submission
from assessment.models.job import OPEN_STATES
from assessment.models.storage import attachment
from assessment.scoring.protocol import METRICS


@login_required
def submission(request: HttpRequest, pk: int) -> HttpResponse:
    """The team's own view. It refreshes itself while work is owed."""
    readable = Submission.readable_by(request.user)
    found = get_object_or_404(readable, pk=pk)
    latest = Evaluation.visible_to(request.user).filter(submission=found).last()
    context = {
        "challenge": found.challenge,
        "submission": found,
        "job": found.jobs.filter(state__in=OPEN_STATES).first(),
        "other_models": readable.filter(file=found.file.name).exclude(pk=pk),
    }
    return render(request, "submission/private.html", context | _results(latest))


@login_required
def file(request: HttpRequest, pk: int) -> FileResponse:
    found = get_object_or_404(Submission.readable_by(request.user), pk=pk)
    return attachment(found.file, found.file_name)


def evaluation(request: HttpRequest, pk: int) -> HttpResponse:
    """The public view: one method's scores, and how to repeat them."""
    found = get_object_or_404(Evaluation.visible_to(request.user), pk=pk)
    context = {"challenge": found.benchmark.challenge, "method": found.submission.method}
    return render(request, "submission/public.html", context | _results(found))


def _results(evaluation: Evaluation | None) -> dict[str, Any]:
    if not evaluation:
        return {}
    tables: dict[str, dict[Board, list[Score]]] = {}
    for score in evaluation.scores_over_all_species:
        tables.setdefault(score.mode, {}).setdefault(score.board, []).append(score)
    metrics = [METRICS[name] for name in evaluation.benchmark.metrics]
    return {"evaluation": evaluation, "tables": tables, "metrics": metrics}
