"""The desk's page for running baselines."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from assessment.models import Challenge
from assessment.usecases import jobs
from assessment.usecases.access import signed_in
from assessment.views.desk.base import carry_out, number_in, organisers_only
from predictors.models import BaselineRun
from predictors.site.queueing import offers, queue_baselines

RUNS_SHOWN = 30


@organisers_only
def baselines(request: HttpRequest, challenge: Challenge) -> HttpResponse:
    user, runs = signed_in(request), BaselineRun.objects.filter(challenge=challenge)
    if request.method == "POST":
        if "cancel" in request.POST:
            chosen = challenge.jobs.filter(pk__in=runs.filter(pk=number_in(request, "cancel")))
            response = carry_out(request, partial(jobs.cancel, user, chosen), "")
        else:
            order = request.POST.getlist("baselines"), request.POST.get("profile", "")
            response = carry_out(request, partial(queue_baselines, user, challenge, *order), "")
        return response or redirect(request.path)
    shown = list(runs.order_by("-pk")[:RUNS_SHOWN])
    context = {
        "challenge": challenge,
        "offers": (found := offers(challenge)),
        "profiles": dict.fromkeys(name for one in found for name in one.predictor.PROFILES),
        "runs": shown,
        "is_running": any(run.is_open for run in shown),
    }
    return render(request, "desk/baselines.html", context)


urlpatterns = [path("challenges/<slug:slug>/desk/baselines/", baselines, name="desk-baselines")]
