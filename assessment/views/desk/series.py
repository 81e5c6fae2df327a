"""Set up a series, watch it, and fetch releases by hand."""

from functools import partial

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from assessment.models import Benchmark, Job
from assessment.releases import catalogue
from assessment.usecases import access, jobs
from assessment.usecases.access import signed_in
from assessment.usecases.builds import fetches
from assessment.usecases.series import looking, settings
from assessment.views.desk.base import carry_out, number_in, pressed

FETCHES_SHOWN = 10


class FetchForm(forms.Form):
    kinds = forms.MultipleChoiceField(
        label="What",
        choices={kind: kind.capitalize() for kind in catalogue.KINDS} | {"sequences": "Swiss-Prot"},
        initial=list(catalogue.KINDS),
        widget=forms.CheckboxSelectMultiple({"class": "many"}),
    )
    sets = forms.MultipleChoiceField(
        label="Which annotations",
        choices={name: name for name in catalogue.ANNOTATION_SETS},
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "many"}),
        help_text="All of UniProt, which is over 10 GB, or some species. A database such as "
        "dictybase uses its own IDs.",
    )
    day = forms.DateField(
        label="As of",
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="The last releases up to this day. Without it, the current ones.",
    )


@login_required
def fetch(request: HttpRequest) -> HttpResponse:
    own = fetches.own(user := signed_in(request))
    if pressed(request, "cancel"):
        chosen = Job.objects.filter(pk__in=own.filter(pk=number_in(request, "cancel")))
        return carry_out(request, partial(jobs.cancel, user, chosen), "") or redirect("fetch")
    form = FetchForm(request.POST if request.method == "POST" else None, label_suffix="")
    if form.is_valid() and (
        done := carry_out(request, partial(fetches.order, user, **form.cleaned_data), "", form)
    ):
        return done
    shown = list(own[:FETCHES_SHOWN])
    context = {"form": form, "fetches": shown, "is_running": any(job.is_open for job in shown)}
    return render(request, "desk/fetch.html", context)


@login_required
def series(request: HttpRequest, slug: str = "") -> HttpResponse:
    user = signed_in(request)
    found = get_object_or_404(access.series(user), slug=slug) if slug else None
    if not (found or access.may_create_challenges(user)):
        raise PermissionDenied
    if found and (step := pressed(request, "step")):
        take = settings.go_on if step == "go-on" else settings.look_now
        return carry_out(request, partial(take, found), "It will in a moment.") or redirect(found)
    sent = (request.POST, request.FILES) * (request.method == "POST")
    if (form := settings.SeriesForm(*sent, instance=found)).is_valid():
        return redirect("desk-series", settings.save(user, form).slug)
    context: dict[str, object] = {"form": form, "series": found}
    if found:
        hidden = Benchmark.objects.filter(revealed=None, is_superseded=False)
        context["hidden"] = hidden.filter(challenge__round__series=found)
        context["look"] = looking.looks(found).last()
    return render(request, "desk/series.html", context)
