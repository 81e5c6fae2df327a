"""The wizard that builds a challenge or a benchmark: a form, a summary, and then a preview."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from assessment.figures import sets
from assessment.models import Build, Challenge
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.access import signed_in
from assessment.usecases.builds import orders
from assessment.usecases.builds.ranking import forecasts
from assessment.usecases.builds.summary import summary_of
from assessment.views.desk.base import carry_out, pressed


@login_required
def new(request: HttpRequest, slug: str = "") -> HttpResponse:
    challenge = get_object_or_404(Challenge, slug=slug) if slug else None
    return _form_page(request, Build(is_benchmark=bool(challenge), challenge=challenge))


@login_required
def change(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(access.builds(request.user), pk=pk)
    if request.method != "POST" and found.state not in orders.CHANGEABLE:
        return redirect(found)
    return _form_page(request, found)


@login_required
def build(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(access.builds(request.user), pk=pk)
    if request.method == "POST":
        return _act(request, found) or redirect(found)
    if not orders.is_complete(found):
        return redirect("build-change", pk)
    context: dict[str, Any] = {"build": found, "job": found.jobs.order_by("pk").last()}
    found.refresh_from_db()  # after its job, which may just have ended
    context |= {"challenge": found.challenge, "forecasts": forecasts(found)}
    context["summary"] = [] if context["job"] else summary_of(found)
    context["charts"] = list(sets.charts(found.preview["sets"])) if found.preview else []
    if term := request.GET.get("term"):
        try:
            context["term"] = orders.count_term(found, term)
        except InputError as error:
            context["term_problem"] = str(error)
    return render(request, "desk/build.html", context)


def _form_page(request: HttpRequest, draft: Build) -> HttpResponse:
    user, sent = signed_in(request), (request.POST, request.FILES) * (request.method == "POST")
    form = orders.form_for(user, draft.challenge, *sent, draft=draft if draft.pk else None)
    if sent:
        try:
            orders.save_draft(user, draft, form, request.POST.getlist("drop"))
        except InputError as error:
            messages.error(request, str(error))
            return redirect(draft if draft.pk else request.path)
        if not form.errors:
            return redirect(draft)
    context = {"challenge": draft.challenge, "build": draft, "form": form}
    return render(request, "desk/build_form.html", context)


def _act(request: HttpRequest, found: Build) -> HttpResponse | None:
    user, challenge = signed_in(request), found.challenge
    if pressed(request, "start"):
        return carry_out(request, lambda: orders.begin(user, found), "")
    if pressed(request, "discard"):
        desk = reverse("desk", args=[challenge.slug]) if challenge else reverse("desks")
        return carry_out(
            request, lambda: orders.discard(user, found), "It is discarded.", then=desk
        )
    boxes = {n: pressed(request, n) == "on" for n in ("reveal", "private_truth", "only_naive")}
    return carry_out(request, lambda: orders.request_publication(user, found, **boxes), "")
